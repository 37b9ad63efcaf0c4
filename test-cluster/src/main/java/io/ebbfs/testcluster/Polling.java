package io.ebbfs.testcluster;

import java.io.IOException;
import java.time.Duration;

/** Waits for processes, always in the same way, so that no system is timed more kindly. */
public final class Polling {
  private static final Duration EVERY = Duration.ofMillis(25);
  private static final Duration AT_MOST = Duration.ofMinutes(5);

  /** What is waited for. */
  public interface Condition {
    boolean holds() throws IOException;
  }

  private Polling() {}

  public static void until(String what, Condition condition)
      throws IOException, InterruptedException {
    long began = System.nanoTime();
    while (!condition.holds()) {
      if (System.nanoTime() - began > AT_MOST.toNanos()) {
        throw new IOException("Gave up waiting for " + what + ".");
      }
      Thread.sleep(EVERY.toMillis());
    }
  }
}
