package io.ebbfs.namenode.explain;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import com.google.common.collect.Lists;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.decommission.Remedies;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.hosts.Selection;
import io.ebbfs.namenode.monitor.Consultation;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.namespace.BlockOwners;
import io.ebbfs.namenode.namespace.Queries;
import io.ebbfs.namenode.namespace.TreeCheck;
import io.ebbfs.namenode.namespace.User;
import io.ebbfs.namenode.replication.Diagnosis;
import io.ebbfs.namenode.replication.Diagnostician;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.namenode.replication.Stage;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.CheckedFiles;
import io.ebbfs.proto.ExplainedBlock;
import io.ebbfs.proto.Explanation;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Finds a subject's blocks, surveys them in slices, and explains a few of each kind. It blocks. */
public final class Explainer {
  private static final Pattern BLOCK = Pattern.compile("(blk_)?\\d+");

  private final RowStore store;
  private final MonitorInbox inbox;
  private final BlockLayer blocks;
  private final Supplier<Config> settings;

  public Explainer(
      RowStore store, MonitorInbox inbox, BlockLayer blocks, Supplier<Config> settings) {
    this.store = store;
    this.inbox = inbox;
    this.blocks = blocks;
    this.settings = settings;
  }

  public Explanation explain(String subject, BooleanSupplier callerHasGone) throws EbbException {
    if (subject.isBlank()) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "Name a datanode, a path that begins with /, or a block such as blk_17.");
    }
    blocks.checkStarted();
    Consultation monitor = new Consultation(inbox, callerHasGone);
    if (subject.startsWith("/")) {
      return ofTree(EbbPath.of(subject), monitor);
    }
    List<NodeRow> rows = store.read(NodeRows::all);
    String name = subject.strip();
    if (BLOCK.matcher(name).matches()
        && rows.stream().map(NodeRows::nameOf).noneMatch(name::equals)) {
      return ofBlock(BlockId.parse(name), monitor);
    }
    return ofNodes(new Selection(rows).withUnfinished(List.of(name)), monitor);
  }

  private Explanation ofBlock(BlockId id, Consultation monitor) throws EbbException {
    List<ExplainedBlock> found = explainEach(List.of(id), monitor, /* evenIfWhole= */ true);
    if (found.isEmpty()) {
      throw new EbbException(NOT_FOUND, "%s belongs to no file.", id);
    }
    return Explanation.newBuilder()
        .addSummary("%s belongs to %s.".formatted(id, found.get(0).getPath()))
        .addAllBlocks(found)
        .build();
  }

  private Explanation ofNodes(List<NodeRow> nodes, Consultation monitor) throws EbbException {
    List<NodeId> ids = nodes.stream().map(NodeRows::idOf).toList();
    NodeText text =
        monitor.ask(core -> new NodeText(core.inspector().census(), core.inspector().drains()));
    Diagnostician.Backlog backlog = monitor.ask(core -> core.diagnostician().backlogOf(ids));
    Survey survey = new Survey();
    while (!backlog.isDone()) {
      survey.add(monitor.ask(core -> backlog.takeSlice()));
    }
    return explanation(text.of(nodes), survey, monitor);
  }

  private Explanation ofTree(EbbPath root, Consultation monitor) throws EbbException {
    TreeCheck tree = new TreeCheck(new Queries(store, blocks), root, User.SYSTEM);
    Survey survey = new Survey();
    while (!tree.isDone()) {
      monitor.checkCaller();
      for (List<BlockId> slice : Lists.partition(nextBlocks(tree), MonitorCore.BUDGET)) {
        survey.add(monitor.ask(core -> core.diagnostician().briefs(slice)));
      }
    }
    String has =
        root + " has " + (survey.blocks() == 0 ? "no blocks" : count(survey.blocks(), "block"));
    String headline = has + (survey.isAllWhole() ? ", and nothing needs to be done." : ".");
    return explanation(List.of(headline), survey, monitor);
  }

  private List<BlockId> nextBlocks(TreeCheck tree) throws EbbException {
    return store.read(
        view ->
            tree.advance(view).orElse(CheckedFiles.getDefaultInstance()).getFilesList().stream()
                .flatMap(file -> file.getBlocksList().stream())
                .map(block -> new BlockId(block.getId()))
                .toList());
  }

  private Explanation explanation(List<String> headlines, Survey survey, Consultation monitor)
      throws EbbException {
    List<ExplainedBlock> examples =
        explainEach(survey.examples(), monitor, /* evenIfWhole= */ false);
    return Explanation.newBuilder()
        .addAllSummary(headlines)
        .addAllSummary(survey.isAllWhole() ? List.of() : survey.lines())
        .addAllBlocks(examples)
        .setBlocksLeftOut(survey.blocks() - examples.size())
        .build();
  }

  /**
   * Leaves out blocks whose files have been deleted.
   *
   * @param evenIfWhole whether a block that needs nothing has its candidates listed too
   */
  private List<ExplainedBlock> explainEach(
      List<BlockId> ids, Consultation monitor, boolean evenIfWhole) throws EbbException {
    List<ExplainedBlock> explained = new ArrayList<>();
    try (Snapshot view = store.snapshot()) {
      Config config = settings.get();
      Remedies remedies = new Remedies(view, config);
      for (BlockId id : ids) {
        Optional<String> path = BlockOwners.pathOf(view, id);
        Optional<Diagnosis> found = monitor.ask(core -> core.diagnostician().diagnose(id));
        if (path.isEmpty() || found.isEmpty()) {
          continue;
        }
        Diagnosis diagnosis = found.get();
        BlockText text = new BlockText(diagnosis, view, remedies);
        ExplainedBlock.Builder block =
            ExplainedBlock.newBuilder()
                .setBlock(blocks.check(id))
                .setPath(path.get())
                .setState(text.state())
                .setRemedy(text.remedy());
        Blocked.Reason reason = diagnosis.status().reason();
        if (reason != null) {
          block.setBlocked(reason);
        }
        if (evenIfWhole || diagnosis.status().stage() != Stage.WHOLE) {
          block.addAllCandidates(
              CandidateText.of(diagnosis.candidates(), config.get(Settings.MOVE_MAX_FILL)));
        }
        explained.add(block.build());
      }
    }
    return explained;
  }
}
