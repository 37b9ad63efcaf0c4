package io.ebbfs.namenode.commands;

import static io.ebbfs.namenode.editlog.NodeRows.isInMaintenance;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.decommission.Changes;
import io.ebbfs.namenode.decommission.Maintenance;
import io.ebbfs.namenode.decommission.Remainder;
import io.ebbfs.namenode.decommission.ReplicationSettings;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.hosts.Selection;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.proto.DrainStatus.Origin;
import io.ebbfs.proto.MaintenanceRequest;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.rows.NodeRow;
import java.time.Duration;
import java.util.List;

/** Decides {@code node maintenance}. */
public final class MaintenanceStart {
  /** A node that is away for longer should be drained: its blocks are a copy short meanwhile. */
  private static final Duration LONGEST = Duration.ofDays(30);

  private MaintenanceStart() {}

  public static Outcome decide(
      Transaction tx,
      Census census,
      ReplicationSettings replication,
      MaintenanceRequest request,
      String who)
      throws EbbException {
    long millis = request.getDurationMillis();
    if (millis <= 0 || millis > LONGEST.toMillis()) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "A maintenance window must be longer than 0 and at most %d days; give one such as --for"
              + " 30m, or drain the datanode.",
          LONGEST.toDays());
    }
    List<NodeRow> rows = NodeRows.all(tx);
    List<NodeRow> targets = new Selection(rows).newest(request.getTargetsList());
    Objection.to(
        targets,
        NodeRows::isLeavingOrGone,
        "leaving, decommissioned or removed, and maintenance is for datanodes that stay. 'ebb node"
            + " ok-to-stop' says whether one can be switched off");
    Objection.to(
        targets,
        NodeRow::getShutOut,
        "not in the include list. Change that, and run 'ebb dfsadmin -refreshNodes'");
    Changes changes = new Changes();
    for (NodeRow row : targets) {
      Origin origin = isInMaintenance(row) ? row.getMaintenance().getOrigin() : Origin.COMMAND;
      Maintenance.open(changes, row, origin, tx.nowMillis() + millis, tx.nowMillis());
    }
    List<NodeRow> entering = targets.stream().filter(row -> !isInMaintenance(row)).toList();
    Maintenance.warn(changes, new Remainder(tx, census, replication, rows, entering), entering);
    return changes.commit(tx, who);
  }
}
