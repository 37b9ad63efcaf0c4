package io.ebbfs.testcluster.bench;

import java.io.IOException;
import java.time.Duration;

/** Waits for either system in the same way, so that neither is timed more kindly. */
final class Polling {
  private static final Duration EVERY = Duration.ofMillis(25);
  private static final Duration AT_MOST = Duration.ofMinutes(5);

  interface Condition {
    boolean holds() throws IOException;
  }

  private Polling() {}

  static void until(String what, Condition condition) throws IOException, InterruptedException {
    long began = System.nanoTime();
    while (!condition.holds()) {
      if (System.nanoTime() - began > AT_MOST.toNanos()) {
        throw new IOException("Gave up waiting for " + what + ".");
      }
      Thread.sleep(EVERY.toMillis());
    }
  }
}
