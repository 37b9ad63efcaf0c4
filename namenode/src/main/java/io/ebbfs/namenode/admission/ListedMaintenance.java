package io.ebbfs.namenode.admission;

import static io.ebbfs.namenode.editlog.NodeRows.isInMaintenance;
import static io.ebbfs.namenode.editlog.NodeRows.isLeavingOrGone;

import io.ebbfs.namenode.decommission.Changes;
import io.ebbfs.namenode.decommission.Maintenance;
import io.ebbfs.namenode.hosts.HostIdentity;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.proto.DrainStatus.Origin;
import io.ebbfs.proto.rows.NodeRow;
import java.util.OptionalLong;

/** Makes a node's maintenance follow its entry in a JSON hosts file. */
final class ListedMaintenance {
  private ListedMaintenance() {}

  /**
   * Returns the row as it would then be. An entry that has not changed leaves an open window alone,
   * as a command may have moved its end since.
   */
  static NodeRow follow(
      Changes changes, NodeRow row, HostsLists before, HostsLists lists, long nowMillis) {
    HostIdentity node = HostIdentity.of(row);
    OptionalLong listed = lists.maintenanceEnd(node);
    boolean changed = !listed.equals(before.maintenanceEnd(node));
    if (listed.orElse(0) <= nowMillis) {
      boolean fromFile =
          isInMaintenance(row) && row.getMaintenance().getOrigin() == Origin.HOSTS_FILE;
      return fromFile && (changed || listed.isEmpty())
          ? Maintenance.close(changes, row, "the hosts file no longer asks for it")
          : row;
    }
    if (row.getReplaced() || isLeavingOrGone(row) || (isInMaintenance(row) && !changed)) {
      return row;
    }
    long ends = listed.getAsLong() == HostsLists.NEVER ? 0 : listed.getAsLong();
    return Maintenance.open(changes, row, Origin.HOSTS_FILE, ends, nowMillis);
  }
}
