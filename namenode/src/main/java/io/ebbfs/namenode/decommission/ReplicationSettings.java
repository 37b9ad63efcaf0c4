package io.ebbfs.namenode.decommission;

import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;

/**
 * The settings on which drains are judged.
 *
 * @param byDefault {@code dfs.replication}
 * @param minimum {@code dfs.namenode.replication.min}
 */
public record ReplicationSettings(int byDefault, int minimum) {
  public static ReplicationSettings from(Config config) {
    return new ReplicationSettings(
        config.get(Settings.REPLICATION), config.get(Settings.MIN_REPLICATION));
  }

  /** The nodes that a write at the default replication needs. */
  int nodesForAWrite() {
    return Math.min(byDefault, minimum);
  }
}
