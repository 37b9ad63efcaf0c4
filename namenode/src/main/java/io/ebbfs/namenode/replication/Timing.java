package io.ebbfs.namenode.replication;

import com.google.common.collect.Comparators;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import java.time.Duration;

/** How long the monitor waits for datanodes. */
record Timing(Duration heartbeat, Duration staleAfter, Duration deadAfter, Duration safeModeGrace) {
  static Timing from(Config config) {
    Duration dead = config.get(Settings.DEAD_AFTER);
    Duration stale = Comparators.min(config.get(Settings.STALE_AFTER), dead);
    // However short the limits are set, a healthy node beats several times within them.
    Duration heartbeat =
        Comparators.min(config.get(Settings.HEARTBEAT_INTERVAL), stale.dividedBy(3));
    return new Timing(heartbeat, stale, dead, config.get(Settings.SAFE_MODE_GRACE));
  }
}
