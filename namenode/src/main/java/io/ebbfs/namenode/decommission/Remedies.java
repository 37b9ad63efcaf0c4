package io.ebbfs.namenode.decommission;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.Blocked.Reason;

/**
 * What would free a block that cannot move, in the cluster as it now is. In each case the drain
 * then goes on by itself.
 */
public final class Remedies {
  private final Sidelined sidelined;
  private final double maxFill;

  public Remedies(View rows, Config config) {
    this.sidelined = Sidelined.among(NodeRows.all(rows), Sidelined.pendingPools(rows));
    this.maxFill = config.get(Settings.MOVE_MAX_FILL);
  }

  public Blocked blockedBy(Obstacle obstacle, FileNames files) throws EbbException {
    return Blocked.newBuilder()
        .setReason(obstacle.reason())
        .setBlocks(obstacle.blocks())
        .addAllFiles(files.ofAll(obstacle.examples()))
        .setRemedy(of(obstacle.reason()))
        .build();
  }

  public String of(Reason reason) {
    return switch (reason) {
      case NOT_ENOUGH_NODES ->
          sidelined.remedyOr(
              "add a datanode, bring back one that is down, or lower these files' replication with"
                  + " 'ebb dfs -setrep'.");
      case NOT_ENOUGH_RACKS -> sidelined.remedyOr("bring back or add a datanode on another rack.");
      case NO_SPACE ->
          sidelined.remedyOr(
              "delete files, or add disks or datanodes. No move fills a disk past %d%% (%s)."
                  .formatted(Math.round(maxFill * 100), Settings.MOVE_MAX_FILL.key()));
      case NO_READABLE_COPY ->
          "Bring back a datanode or disk with a good copy of these files, or give them up: delete"
              + " them, or run 'ebb node remove --force' on a datanode that is lost.";
      case AWAITING_REPORT -> "Wait: a datanode that has just returned is listing its replicas.";
      case COPY_FAILING ->
          "See the namenode's log for the cause, and check those datanodes' disks and network.";
      case SAFE_MODE -> "Nothing is copied in safe mode; 'ebb dfsadmin -safemode get' says why.";
      case STRICT_POLICY ->
          sidelined.remedyOr(
              "add datanodes or space to the pools of these files' policy, or set it again without"
                  + " --strict; 'ebb policy get' shows it.");
      case POLICY_CHANGING ->
          "Wait: a change of policy is reaching its files, and no proof holds until it has.";
      case UNRECOGNIZED -> "";
    };
  }
}
