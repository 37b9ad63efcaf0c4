package io.ebbfs.namenode.commands;

import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.isEvacuating;
import static io.ebbfs.namenode.editlog.NodeRows.isInMaintenance;
import static io.ebbfs.namenode.editlog.NodeRows.isLeavingOrGone;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.NORMAL;
import static io.ebbfs.proto.AdminState.REMOVED;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static java.util.stream.Collectors.joining;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.decommission.Changes;
import io.ebbfs.namenode.decommission.DrainEdits;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.hosts.HostIdentity;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.namenode.hosts.Selection;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.proto.ControlDrainRequest;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.function.Function;

/** Decides {@code drain pause}, {@code resume} and {@code cancel}. */
public final class DrainControl {
  private static final int PLACES_NAMED = 10;

  private DrainControl() {}

  /** The lists are those in force. */
  public static Outcome decide(
      Transaction tx, Census census, HostsLists lists, ControlDrainRequest request, String who)
      throws EbbException {
    Changes changes = new Changes();
    List<NodeRow> targets =
        new Selection(NodeRows.all(tx)).withUnfinished(request.getTargetsList());
    switch (request.getAction()) {
      case PAUSE -> evacuations(changes, targets).forEach(row -> pause(changes, row));
      case RESUME -> evacuations(changes, targets).forEach(row -> resume(changes, row));
      case CANCEL -> {
        checkCancel(targets, census, lists, tx.nowMillis());
        targets.forEach(row -> cancel(changes, row));
      }
      case UNRECOGNIZED ->
          throw new EbbException(INVALID_ARGUMENT, "The action must be pause, resume or cancel.");
    }
    return changes.commit(tx, who);
  }

  /**
   * The targets that are being evacuated. A rack may have others too, and a drain may have just
   * finished, so it refuses only if no target has an evacuation at all.
   */
  static List<NodeRow> evacuations(Changes changes, List<NodeRow> targets) throws EbbException {
    if (targets.stream()
        .noneMatch(row -> isEvacuating(row) || row.getAdminState() == DECOMMISSIONED)) {
      Objection.to(
          targets, row -> true, "not being evacuated. 'ebb drain status' lists the drains");
    }
    targets.stream()
        .filter(row -> !isEvacuating(row))
        .forEach(
            row ->
                changes.warn(
                    "%s is not being evacuated; it is %s."
                        .formatted(nameOf(row), row.getAdminState())));
    return targets.stream().filter(NodeRows::isEvacuating).toList();
  }

  private static void pause(Changes changes, NodeRow row) {
    if (row.getDrain().getPaused()) {
      changes.warn(nameOf(row) + " is already paused.");
      return;
    }
    DrainRow.Builder drain = row.getDrain().toBuilder().setPaused(true).setHeldBack(true);
    changes.add(
        row.toBuilder().setDrain(drain).build(),
        Kind.DRAIN_PAUSED,
        "paused; it keeps its progress, and gets no new replicas.");
  }

  private static void resume(Changes changes, NodeRow row) {
    if (!row.getDrain().getPaused()) {
      changes.warn(nameOf(row) + " is not paused.");
      return;
    }
    DrainRow.Builder drain = row.getDrain().toBuilder().setPaused(false);
    changes.add(row.toBuilder().setDrain(drain).build(), Kind.DRAIN_RESUMED, "resumed.");
  }

  private static void checkCancel(
      List<NodeRow> targets, Census census, HostsLists lists, long nowMillis) throws EbbException {
    Objection.to(
        targets,
        row -> row.getAdminState() == REMOVED,
        "removed, which cannot be cancelled. Wipe a removed datanode to have it join as a new one");
    Function<NodeRow, List<String>> places =
        row ->
            row.getAdminState() == NORMAL
                ? List.of()
                : lists.placesHolding(HostIdentity.of(row), nowMillis);
    Objection.to(
        targets,
        row -> !places.apply(row).isEmpty(),
        "listed in the hosts files (%s). Remove that, or in a JSON file make its adminState NORMAL, and run 'ebb dfsadmin -refreshNodes'"
            .formatted(
                targets.stream()
                    .flatMap(row -> places.apply(row).stream())
                    .distinct()
                    .limit(PLACES_NAMED)
                    .collect(joining("; "))));
    // It may have been wiped on the strength of its drain.
    Objection.to(
        targets,
        row ->
            row.getAdminState() == DECOMMISSIONED
                && census.of(idOf(row)).liveness() != Liveness.LIVE,
        "decommissioned and not running. Start such a datanode first, or forget it with 'ebb node"
            + " remove'");
  }

  private static void cancel(Changes changes, NodeRow row) {
    NodeRow back = DrainEdits.inService(row);
    if (row.getAdminState() == NORMAL) {
      changes.warn(nameOf(row) + " is already in service.");
    } else if (isInMaintenance(row)) {
      changes.add(back, Kind.MAINTENANCE_ENDED, "its maintenance is over, and it is NORMAL.");
    } else {
      changes.add(
          back,
          Kind.DRAIN_CANCELLED,
          "cancelled, so it goes back to NORMAL"
              + (isLeavingOrGone(row) ? "; surplus copies will be trimmed." : "."));
    }
  }
}
