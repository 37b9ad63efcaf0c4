package io.ebbfs.namenode.forecast;

import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.isEvacuating;
import static io.ebbfs.namenode.editlog.NodeRows.isInMaintenance;
import static java.util.stream.Collectors.toSet;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.admission.Refresh;
import io.ebbfs.namenode.commands.DrainStart;
import io.ebbfs.namenode.decommission.DrainGrant;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.NodeRow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Drains that an operator has in mind, by command or by hosts file.
 *
 * @param rows as they would be afterwards, but for those of the targets
 * @param evacuates otherwise the targets would only become read-only
 * @param limit bytes a second for the targets together; 0 for no limit
 */
record Proposal(
    List<NodeRow> rows,
    List<NodeRow> targets,
    boolean evacuates,
    long limit,
    boolean verify,
    boolean force) {

  static Proposal of(StartDrainRequest request, List<NodeRow> rows) throws EbbException {
    List<NodeRow> targets = DrainStart.targetsOf(request, rows);
    return new Proposal(
        rows,
        targets,
        request.getMode() == StartDrainRequest.Mode.EVACUATE,
        request.hasLimit() ? request.getLimit() : limitInForce(targets),
        request.getVerify(),
        request.getForce());
  }

  static Proposal of(Refresh dryRun, boolean force) {
    return new Proposal(dryRun.rows(), dryRun.starting(), true, 0, false, force);
  }

  /** Drains that are under way keep their limits, which bind the whole only if each has one. */
  private static long limitInForce(List<NodeRow> targets) {
    Map<Long, Long> byRequest = new HashMap<>();
    for (NodeRow row : targets) {
      if (row.getAdminState() != AdminState.DECOMMISSIONED) {
        long limit = isEvacuating(row) ? row.getDrain().getLimit() : 0;
        if (limit == 0) {
          return 0;
        }
        byRequest.put(row.getDrain().getRequest(), limit);
      }
    }
    return byRequest.values().stream().mapToLong(Long::longValue).sum();
  }

  Set<NodeId> targetIds() {
    return targets.stream().map(NodeRows::idOf).collect(toSet());
  }

  /** The targets whose evacuation would begin. */
  List<NodeRow> starting() {
    return evacuates ? DrainStart.starting(targets) : List.of();
  }

  Map<NodeId, NodeRow> rowsAfterwards() {
    Map<NodeId, NodeRow> after = new HashMap<>();
    rows.forEach(row -> after.put(idOf(row), row));
    for (NodeRow row : starting()) {
      after.put(idOf(row), DrainGrant.evacuating(row, DrainRow.newBuilder()));
    }
    for (NodeRow row : targets) {
      if (!evacuates && !isInMaintenance(row)) {
        after.put(idOf(row), row.toBuilder().setAdminState(AdminState.READ_ONLY).build());
      }
    }
    return after;
  }
}
