package io.ebbfs.namenode.namespace;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * A clock that stands still while the process does, so that no writer is blamed for a silence that
 * was the namenode's. The housekeeper reads it several times a second; a longer gap is a pause.
 */
public final class RunningTime implements LongSupplier {
  private static final Duration LONGEST_STEP = Duration.ofMillis(500);

  private final LongSupplier nanoTime;
  private long lastReadNanos;
  private long now;

  public RunningTime(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.lastReadNanos = nanoTime.getAsLong();
  }

  @Override
  public synchronized long getAsLong() {
    long nanos = nanoTime.getAsLong();
    now += Math.min(nanos - lastReadNanos, LONGEST_STEP.toNanos());
    lastReadNanos = nanos;
    return now;
  }
}
