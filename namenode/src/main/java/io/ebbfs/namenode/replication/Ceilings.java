package io.ebbfs.namenode.replication;

import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import java.time.Duration;

/** The settings that can only slow Ebb down. Those that are HDFS's do not bind if unset. */
public record Ceilings(
    int maxStreams,
    int workMultiplier,
    double invalidateShare,
    Duration pendingTimeout,
    Duration auditInterval,
    double maxFill) {
  /** The period of HDFS's own monitor, to which two of its settings refer. */
  static final Duration ITERATION = Duration.ofSeconds(3);

  public static Ceilings from(Config config) {
    return new Ceilings(
        config.get(Settings.MAX_STREAMS).orElse(Integer.MAX_VALUE),
        config.get(Settings.WORK_MULTIPLIER).orElse(Integer.MAX_VALUE),
        config.get(Settings.INVALIDATE_SHARE).orElse(1.0),
        config.get(Settings.PENDING_TIMEOUT),
        config.get(Settings.DECOMMISSION_INTERVAL),
        config.get(Settings.MOVE_MAX_FILL));
  }
}
