package io.ebbfs.namenode.mirroring;

import com.google.common.collect.Comparators;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A pause that doubles each time it is taken. */
final class Backoff {
  private static final Duration FIRST = Duration.ofMillis(250);

  private final Duration longest;
  private Duration next = FIRST;
  private @Nullable Long endsNanos;

  Backoff(Duration longest) {
    this.longest = longest;
  }

  boolean isOver(long nowNanos) {
    return endsNanos == null || nowNanos - endsNanos >= 0;
  }

  void take(long nowNanos) {
    endsNanos = nowNanos + next.toNanos();
    next = Comparators.min(next.multipliedBy(2), longest);
  }

  void reset() {
    next = FIRST;
    endsNanos = null;
  }
}
