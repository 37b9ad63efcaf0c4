package io.ebbfs.namenode.decommission;

import io.ebbfs.proto.Blocked.Reason;

/** What would free a block that cannot move. In each case the drain then goes on by itself. */
final class Remedies {
  private Remedies() {}

  static String of(Reason reason) {
    return switch (reason) {
      case NOT_ENOUGH_NODES ->
          "Add a datanode, bring back one that is down, or lower these files' replication with"
              + " 'ebb dfs -setrep'.";
      case NOT_ENOUGH_RACKS -> "Bring back or add a datanode on another rack.";
      case NO_SPACE -> "Delete files, or add disks or datanodes.";
      case NO_READABLE_COPY ->
          "Bring back a datanode or disk with a good copy of these files, or delete them to give"
              + " them up.";
      case AWAITING_REPORT -> "Wait: a datanode that has just returned is listing its replicas.";
      case COPY_FAILING ->
          "See the namenode's log for the cause, and check those datanodes' disks and network.";
      case SAFE_MODE -> "Nothing is copied in safe mode; 'ebb dfsadmin -safemode get' says why.";
      case STRICT_POLICY ->
          "Add datanodes or space to the pools of these files' policy, or set it again without"
              + " --strict; 'ebb policy get' shows it.";
      case UNRECOGNIZED -> "";
    };
  }
}
