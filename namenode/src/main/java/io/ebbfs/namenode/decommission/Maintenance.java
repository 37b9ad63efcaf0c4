package io.ebbfs.namenode.decommission;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.isInMaintenance;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static io.ebbfs.proto.AdminState.ENTERING_MAINTENANCE;
import static io.ebbfs.proto.AdminState.NORMAL;
import static io.ebbfs.proto.AdminState.READ_ONLY;

import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.DrainStatus.Origin;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.rows.MaintenanceRow;
import io.ebbfs.proto.rows.NodeRow;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Opens, moves and closes maintenance windows. */
public final class Maintenance {
  private Maintenance() {}

  /**
   * Opens a window, or replaces the end of the one that is open.
   *
   * @param endsMillis 0 for no end
   */
  public static NodeRow open(
      Changes changes, NodeRow row, Origin origin, long endsMillis, long nowMillis) {
    boolean isOpen = isInMaintenance(row);
    MaintenanceRow.Builder window =
        MaintenanceRow.newBuilder()
            .setOrigin(origin)
            .setStartedMillis(isOpen ? row.getMaintenance().getStartedMillis() : nowMillis)
            .setEndsMillis(endsMillis);
    NodeRow after =
        row.toBuilder()
            .setAdminState(isOpen ? row.getAdminState() : ENTERING_MAINTENANCE)
            .setMaintenance(window)
            .build();
    String what =
        isOpen
            ? "its maintenance now lasts %s.".formatted(until(after))
            : "entering maintenance %s; 'ebb drain status' says when it can be stopped."
                .formatted(until(after));
    changes.add(after, Kind.MAINTENANCE_STARTED, what);
    return after;
  }

  /** Closes the window. A node that was read-only is so again. */
  public static NodeRow close(Changes changes, NodeRow row, String why) {
    AdminState state = row.hasDrain() ? READ_ONLY : NORMAL;
    NodeRow after = row.toBuilder().setAdminState(state).clearMaintenance().build();
    changes.add(
        after,
        Kind.MAINTENANCE_ENDED,
        "%s, so its maintenance is over and it is %s.".formatted(why, state));
    return after;
  }

  public static boolean hasExpired(NodeRow row, long nowMillis) {
    long ends = row.getMaintenance().getEndsMillis();
    return isInMaintenance(row) && ends != 0 && ends <= nowMillis;
  }

  /** Closes every window whose time has come. */
  public static Outcome closeExpired(Transaction tx) {
    Changes changes = new Changes();
    NodeRows.all(tx).stream()
        .filter(row -> hasExpired(row, tx.nowMillis()))
        .forEach(row -> close(changes, row, "its window has ended"));
    return changes.commit(tx, EventLog.NAMENODE);
  }

  /** Warns of what these nodes, which are about to enter maintenance, would wait for or break. */
  public static void warn(Changes changes, Remainder remainder, List<NodeRow> entering) {
    Map<Terms, Integer> keepers = new HashMap<>();
    for (NodeRow row : entering) {
      for (Terms terms : remainder.census().of(idOf(row)).held().keySet()) {
        int needed =
            Health.floor(terms.replication(), terms.required(remainder.topology()).copies());
        int found = keepers.computeIfAbsent(terms, remainder::keepers);
        if (found < needed) {
          Sidelined sidelined = remainder.sidelined(remainder.strictPools(terms.policy()));
          changes.warn(
              "%s may wait in ENTERING_MAINTENANCE: some of its blocks need %s besides, and %d can take them. %s."
                  .formatted(
                      nameOf(row),
                      count(needed, "datanode"),
                      found,
                      sidelined.remedyOr("add " + count(needed - found, "datanode"))));
          break;
        }
      }
    }
    remainder.writeWarnings().forEach(changes::warn);
  }

  static String until(NodeRow row) {
    long ends = row.getMaintenance().getEndsMillis();
    return ends == 0
        ? "until further notice"
        : "until " + Instant.ofEpochMilli(ends).truncatedTo(ChronoUnit.SECONDS);
  }
}
