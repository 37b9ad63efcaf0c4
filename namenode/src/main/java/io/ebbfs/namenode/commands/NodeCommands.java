package io.ebbfs.namenode.commands;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static io.ebbfs.proto.AdminState.REMOVED;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.decommission.AdminEdits;
import io.ebbfs.namenode.decommission.FileNames;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.hosts.Selection;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.Finding;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.JudgeRequest;
import io.ebbfs.proto.JudgeRequest.Question;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.Removal;
import io.ebbfs.proto.RemoveNodesRequest;
import io.ebbfs.proto.Verdict;
import io.ebbfs.proto.rows.NodeRow;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.stream.Collectors;

/** Runs the commands that have nodes' blocks judged afresh. Each blocks until the monitor has. */
public final class NodeCommands {
  private static final int ATTEMPTS = 5;
  private static final int FILES_IN_A_SENTENCE = 5;
  private static final int MAX_LOST_FILES = 1000;

  private final RowStore store;
  private final MonitorInbox monitor;
  private final AdminEdits edits;
  private final FileNames files;

  public NodeCommands(RowStore store, MonitorInbox monitor, AdminEdits edits, FileNames files) {
    this.store = store;
    this.monitor = monitor;
    this.edits = edits;
    this.files = files;
  }

  /** A removed node is judged too: if it was given up, it may hold what nothing else has. */
  public Verdict judge(JudgeRequest request) throws EbbException {
    Question question = request.getQuestion();
    if (question == Question.UNRECOGNIZED) {
      throw new EbbException(
          INVALID_ARGUMENT, "The question must be ok-to-stop or safe-to-remove.");
    }
    Selection selection = new Selection(rows());
    List<NodeRow> nodes =
        question == Question.SAFE_TO_REMOVE
            ? selection.withUnfinished(request.getTargetsList())
            : selection.newest(request.getTargetsList());
    Finding finding = inquire(question, nodes.stream().map(NodeRows::idOf).toList());
    return NodeRemoval.verdict(question, nodes, finding)
        .addAllFiles(files.ofAll(finding.inTheWay().examples()))
        .build();
  }

  public Removal remove(RemoveNodesRequest request, String who) throws IOException {
    return edits.audited(
        who,
        "node remove",
        request.getTargetsList(),
        () -> {
          Map<Boolean, List<NodeRow>> byRemoved =
              NodeRemoval.targetsOf(request, rows()).stream()
                  .collect(Collectors.partitioningBy(row -> row.getAdminState() == REMOVED));
          List<NodeId> nodes =
              requireNonNull(byRemoved.get(false)).stream().map(NodeRows::idOf).toList();
          Removal.Builder removal =
              nodes.isEmpty() ? Removal.newBuilder() : remove(nodes, request.getForce(), who);
          for (NodeRow row : requireNonNull(byRemoved.get(true))) {
            removal.getOutcomeBuilder().addWarnings(nameOf(row) + " is already removed.");
          }
          return removal.build();
        });
  }

  /** Between the judgement and the tombstone, no other copy may go on the strength of theirs. */
  private Removal.Builder remove(List<NodeId> nodes, boolean force, String who)
      throws EbbException {
    monitor.tell(MonitorCore::holdTrims);
    try {
      return judgeAndRemove(nodes, force, who);
    } finally {
      monitor.tell(MonitorCore::releaseTrims);
    }
  }

  private Removal.Builder judgeAndRemove(List<NodeId> nodes, boolean force, String who)
      throws EbbException {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Finding finding = inquire(Question.SAFE_TO_REMOVE, nodes);
      List<String> lost = files.ofAll(finding.lost().examples(), MAX_LOST_FILES);
      List<String> named =
          force
              ? lost.stream().limit(FILES_IN_A_SENTENCE).toList()
              : files.ofAll(finding.inTheWay().examples(), FILES_IN_A_SENTENCE);
      Optional<Outcome> outcome =
          edits.submit(
              (tx, census) -> NodeRemoval.decide(tx, census, nodes, finding, named, force, who));
      if (outcome.isPresent()) {
        return Removal.newBuilder()
            .setOutcome(AdminEdits.logged(outcome.get()))
            .setLostBlocks(finding.lost().count())
            .addAllLostFiles(lost);
      }
    }
    throw new EbbException(
        REFUSED,
        "Refused, and nothing has changed: the cluster changed each of the %d times that the blocks"
            + " were judged. Try again; if a datanode is still taking writes, first run 'ebb drain"
            + " start --mode readonly' on it.",
        ATTEMPTS);
  }

  private List<NodeRow> rows() throws EbbException {
    return store.read(NodeRows::all);
  }

  private Finding inquire(Question question, List<NodeId> nodes) throws EbbException {
    BlockingQueue<Finding> answer = new ArrayBlockingQueue<>(1);
    monitor.tell(core -> core.inquire(question, nodes, answer::add));
    while (true) {
      // This fails if the monitor has stopped, which is the one case in which no answer comes.
      await(monitor.ask(core -> true));
      try {
        Finding finding = answer.poll(1, SECONDS);
        if (finding != null) {
          return finding;
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new EbbException(NOT_READY, "The namenode is stopping.").causedBy(e);
      }
    }
  }
}
