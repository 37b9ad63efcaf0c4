package io.ebbfs.namenode.commands;

import static io.ebbfs.namenode.editlog.NodeRows.isEvacuating;
import static io.ebbfs.namenode.editlog.NodeRows.isInMaintenance;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.READ_ONLY;
import static io.ebbfs.proto.AdminState.REMOVED;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.decommission.Changes;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.decommission.DrainGrant;
import io.ebbfs.namenode.decommission.Remainder;
import io.ebbfs.namenode.decommission.ReplicationSettings;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.hosts.Selection;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.proto.DrainStatus.Origin;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.StartDrainRequest.Mode;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.Optional;

/** Decides {@code drain start}. */
public final class DrainStart {
  /** With a shortfall, nothing has changed. */
  public record Decision(Outcome outcome, Optional<Shortfall> shortfall) {}

  private DrainStart() {}

  public static Decision decide(
      Transaction tx,
      Census census,
      ReplicationSettings replication,
      StartDrainRequest request,
      String who)
      throws EbbException {
    Changes changes = new Changes();
    List<NodeRow> rows = NodeRows.all(tx);
    List<NodeRow> targets = targetsOf(request, rows);
    if (request.getMode() == Mode.READ_ONLY) {
      makeReadOnly(changes, targets, tx.nowMillis());
      new Remainder(tx, census, replication, rows, targets).writeWarnings().forEach(changes::warn);
      return new Decision(changes.commit(tx, who), Optional.empty());
    }
    DrainGrant grant = new DrainGrant(tx, census, replication, rows, starting(targets));
    if (grant.shortfall().isPresent() && !request.getForce()) {
      return new Decision(Outcome.getDefaultInstance(), grant.shortfall());
    }
    DrainRow.Builder drain =
        DrainGrant.newRequest(tx, Origin.COMMAND, tx.nowMillis())
            .setLimit(request.getLimit())
            .setVerify(request.getVerify());
    grant.addTo(changes, drain);
    List<NodeRow> underWay = targets.stream().filter(NodeRows::isEvacuating).toList();
    if (request.hasLimit()
        && !(grant.starting().isEmpty()
            && DrainLimits.isShared(rows, underWay, drain.getLimit()))) {
      DrainLimits.share(changes, underWay, drain.getRequest(), drain.getLimit());
    }
    for (NodeRow row : changes.appliedTo(alreadyLeaving(targets))) {
      startAgain(changes, row, request.getVerify());
    }
    return new Decision(changes.commit(tx, who), Optional.empty());
  }

  /** The nodes that a request names, if it is one that could be granted. */
  public static List<NodeRow> targetsOf(StartDrainRequest request, List<NodeRow> rows)
      throws EbbException {
    DrainLimits.check(request.getLimit());
    if (request.getMode() == Mode.UNRECOGNIZED) {
      throw new EbbException(INVALID_ARGUMENT, "The mode must be evacuate or readonly.");
    }
    boolean readOnly = request.getMode() == Mode.READ_ONLY;
    if (readOnly && (request.getLimit() > 0 || request.getVerify())) {
      throw new EbbException(
          INVALID_ARGUMENT, "A read-only drain moves nothing; leave out --limit and --verify.");
    }
    List<NodeRow> targets = new Selection(rows).newest(request.getTargetsList());
    if (readOnly || !request.getForce()) {
      Objection.to(
          targets,
          row -> row.getAdminState() == REMOVED,
          "removed. To copy data off a removed datanode, run 'ebb drain start --force' on it");
    }
    if (readOnly) {
      Objection.to(
          targets,
          NodeRows::isLeavingOrGone,
          "leaving or decommissioned. Run 'ebb drain cancel' first");
    }
    return targets;
  }

  /** Those of the targets whose evacuation would begin. */
  public static List<NodeRow> starting(List<NodeRow> targets) {
    return targets.stream().filter(row -> !isAlreadyLeaving(row)).toList();
  }

  private static List<NodeRow> alreadyLeaving(List<NodeRow> targets) {
    return targets.stream().filter(DrainStart::isAlreadyLeaving).toList();
  }

  private static boolean isAlreadyLeaving(NodeRow row) {
    return isEvacuating(row) || row.getAdminState() == DECOMMISSIONED;
  }

  private static void startAgain(Changes changes, NodeRow row, boolean verify) {
    DrainRow drain = row.getDrain();
    boolean addsVerify = verify && !drain.getVerify();
    if (!isEvacuating(row)) {
      changes.warn(
          nameOf(row)
              + " is already decommissioned"
              + (addsVerify ? ", so nothing is verified." : "."));
      return;
    }
    if (addsVerify) {
      changes.add(
          row.toBuilder().setDrain(drain.toBuilder().setVerify(true)).build(),
          Kind.DRAIN_STARTED,
          "the copies that its proof relies on will be read again.");
    }
    changes.warn(
        nameOf(row)
            + " is already being evacuated"
            + (drain.getPaused() ? ", and stays paused until 'ebb drain resume'." : "."));
  }

  private static void makeReadOnly(Changes changes, List<NodeRow> targets, long nowMillis) {
    for (NodeRow row : targets) {
      NodeRow.Builder after =
          row.toBuilder()
              .setDrain(
                  DrainRow.newBuilder().setOrigin(Origin.COMMAND).setStartedMillis(nowMillis));
      if (row.hasDrain()) {
        changes.warn(nameOf(row) + " is already read-only.");
      } else if (isInMaintenance(row)) {
        changes.add(after.build(), Kind.DRAIN_STARTED, "read-only once its maintenance is over.");
      } else {
        changes.add(
            after.setAdminState(READ_ONLY).build(),
            Kind.DRAIN_STARTED,
            "read-only; it gets no new replicas, and keeps those that it has.");
      }
    }
  }
}
