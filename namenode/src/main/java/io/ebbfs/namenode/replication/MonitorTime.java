package io.ebbfs.namenode.replication;

import java.time.Duration;

/**
 * The time that the core was last told, in nanoseconds since it began. The namenode's own pauses
 * are left out, so that no datanode is blamed for a silence that was the namenode's.
 */
final class MonitorTime {
  private final long longestStepNanos;
  private long lastToldNanos;
  private long now;

  MonitorTime(long startNanos, Duration longestStep) {
    this.lastToldNanos = startNanos;
    this.longestStepNanos = longestStep.toNanos();
  }

  void advanceTo(long nanos) {
    now += Math.min(nanos - lastToldNanos, longestStepNanos);
    lastToldNanos = nanos;
  }

  long now() {
    return now;
  }

  Duration since(long earlier) {
    return Duration.ofNanos(now - earlier);
  }

  boolean hasPassed(Duration wait, long since) {
    return now - since >= wait.toNanos();
  }
}
