package io.ebbfs.namenode.commands;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.isEvacuating;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static io.ebbfs.namenode.editlog.NodeRows.namesOf;
import static io.ebbfs.proto.AdminState.NORMAL;
import static io.ebbfs.proto.AdminState.REMOVED;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static java.util.stream.Collectors.toMap;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.decommission.Changes;
import io.ebbfs.namenode.decommission.DrainEdits;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.hosts.Selection;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.Finding;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.JudgeRequest.Question;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.RemoveNodesRequest;
import io.ebbfs.proto.Verdict;
import io.ebbfs.proto.Verdict.Answer;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Decides {@code node remove}, from what the monitor has just found of the nodes' blocks. */
public final class NodeRemoval {
  private NodeRemoval() {}

  /** The nodes that a request names, which may include some that are removed already. */
  public static List<NodeRow> targetsOf(RemoveNodesRequest request, List<NodeRow> rows)
      throws EbbException {
    List<NodeRow> targets = new Selection(rows).withUnfinished(request.getTargetsList());
    if (request.getForce()) {
      requireUnambiguous(request, targets, rows);
    }
    return targets;
  }

  /** Whoever gives up on a wiped machine by its name may well mean the node that it was. */
  private static void requireUnambiguous(
      RemoveNodesRequest request, List<NodeRow> targets, List<NodeRow> rows) throws EbbException {
    Set<String> given = Set.copyOf(request.getTargetsList());
    Map<String, NodeRow> lost =
        rows.stream()
            .filter(row -> row.getReplaced() && row.getAdminState() != REMOVED)
            .collect(toMap(NodeRows::nameOf, row -> row, (first, second) -> first));
    for (NodeRow row : targets) {
      NodeRow old = lost.get(nameOf(row));
      if (old != null
          && !row.getReplaced()
          && row.getAdminState() != REMOVED
          && !given.contains(idOf(row).value())) {
        throw new EbbException(
            REFUSED,
            "Refused, and nothing has changed: two datanodes are called %s. Give the id of the one"
                + " to remove: %s is the new one, and %s the one that it replaced.",
            nameOf(row),
            idOf(row).value(),
            idOf(old).value());
      }
    }
  }

  /** The finding, together with what only the rows know. It names no files. */
  public static Verdict.Builder verdict(Question question, List<NodeRow> nodes, Finding finding) {
    Verdict.Builder verdict =
        Verdict.newBuilder()
            .setAnswer(finding.answer())
            .addAllNodes(nodes.stream().map(NodeRows::nameOf).toList())
            .addAllReasons(finding.reasons())
            .setBlocks(finding.inTheWay().count());
    List<NodeRow> verifying =
        nodes.stream().filter(row -> isEvacuating(row) && row.getDrain().getVerify()).toList();
    if (question == Question.SAFE_TO_REMOVE && !verifying.isEmpty()) {
      verdict
          .setAnswer(Answer.NO)
          .addReasons(
              "The drain of %s is to verify the copies that it relies on; let it finish."
                  .formatted(namesOf(verifying)));
    }
    return verdict;
  }

  /**
   * Leaves tombstones. Empty if an edit has come since the finding that could make it untrue, so
   * that the nodes must be judged again.
   *
   * @param files some of those that stand in the way or, with force, would be lost
   */
  public static Optional<Outcome> decide(
      Transaction tx,
      Census census,
      List<NodeId> judged,
      Finding finding,
      List<String> files,
      boolean force,
      String who)
      throws EbbException {
    if (!finding.judged()) {
      throw new EbbException(NOT_READY, "%s", String.join(" ", finding.reasons()));
    }
    if (tx.get(Counter.PROOF_BARRIER_TXID) > finding.txid()) {
      return Optional.empty();
    }
    List<NodeRow> nodes = judged.stream().map(id -> tx.require(Schema.NODES, id)).toList();
    String examples =
        files.isEmpty() ? "" : " Affected files include " + String.join(", ", files) + ".";
    Verdict.Builder verdict = verdict(Question.SAFE_TO_REMOVE, nodes, finding);
    if (force) {
      requireNoneNeededAndRunning(nodes, census, finding, examples);
    } else if (verdict.getAnswer() != Answer.YES) {
      throw new EbbException(
          REFUSED,
          "Refused, and nothing has changed: it is not proven safe to remove %s. %s%s To give up on"
              + " a datanode that is lost, use --force.",
          namesOf(nodes),
          String.join(" ", verdict.getReasonsList()),
          examples);
    }
    if (tx.get(Counter.LAST_BLOCK_ID) > finding.lastBlockId()
        && nodes.stream()
            .anyMatch(row -> row.getAdminState() == NORMAL && isRunning(row, census))) {
      return Optional.empty(); // It may hold the only copy of a block that was not judged.
    }
    Changes changes = new Changes();
    for (NodeRow row : nodes) {
      if (isEvacuating(row) && !force) {
        DrainEdits.finish(tx, changes, row);
      }
      if (row.getAdminState() != REMOVED) {
        changes.add(tombstone(row), Kind.NODE_REMOVED, what(force, finding, examples));
      }
    }
    if (verdict.getAnswer() != Answer.YES && finding.inTheWay().count() > finding.lost().count()) {
      changes.warn(
          "%s will be short of copies until the repair is done."
              .formatted(count(finding.inTheWay().count() - finding.lost().count(), "block")));
    }
    return Optional.of(changes.commit(tx, who));
  }

  /** Force is for what is lost already, and must not itself lose what can still be read. */
  private static void requireNoneNeededAndRunning(
      List<NodeRow> nodes, Census census, Finding finding, String examples) throws EbbException {
    List<NodeRow> running = nodes.stream().filter(row -> isRunning(row, census)).toList();
    Objection.to(
        running,
        row -> !census.of(idOf(row)).blockListKnown(),
        "still listing replicas, some of which may be the only ones. Try again shortly");
    if (!running.isEmpty() && finding.lost().count() > 0) {
      throw new EbbException(
          REFUSED,
          "Refused, and nothing has changed: %s would be left with no copy, and %s %s still"
              + " running.%s Drain what is running, or stop it first to give its data up%s.",
          count(finding.lost().count(), "block"),
          namesOf(running),
          running.size() == 1 ? "is" : "are",
          examples,
          running.size() < nodes.size() ? "; the others can be removed on their own" : "");
    }
  }

  private static boolean isRunning(NodeRow row, Census census) {
    return census.of(idOf(row)).liveness() == Liveness.LIVE;
  }

  private static NodeRow tombstone(NodeRow row) {
    return row.toBuilder()
        .setAdminState(REMOVED)
        .setDead(true)
        .clearDrain()
        .clearMaintenance()
        .build();
  }

  private static String what(boolean force, Finding finding, String examples) {
    if (!force) {
      return "removed; it is shut down, and will be refused.";
    }
    long lost = finding.lost().count();
    return lost == 0
        ? "removed by force; every block has a copy elsewhere."
        : "removed by force, which leaves %s with no copy.%s"
            .formatted(count(lost, "block"), examples);
  }
}
