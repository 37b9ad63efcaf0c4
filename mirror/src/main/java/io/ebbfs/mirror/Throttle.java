package io.ebbfs.mirror;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Paces the bytes to one target. New changes go before a pass, and the rate can change at any time.
 */
final class Throttle {
  private static final int MOST_BYTES = 256 << 10;

  /** So much time may be made up for, and a piece takes no more than this at the rate. */
  private static final double BURST_SECONDS = 0.05;

  private final LongSupplier nanoTime;
  private long bytesPerSecond;
  private double credit;
  private long creditedNanos;
  private int changesWaiting;

  Throttle(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.creditedNanos = nanoTime.getAsLong();
  }

  /** 0 is no limit. */
  synchronized void setRate(long rate) {
    if (rate != bytesPerSecond) {
      accrue();
      bytesPerSecond = rate;
      notifyAll();
    }
  }

  /** Waits, and returns how many of the wanted bytes may go now: at least one. */
  synchronized int acquire(long wanted, boolean background) throws InterruptedException {
    changesWaiting += background ? 0 : 1;
    try {
      int granted;
      while ((granted = tryAcquire(wanted, background)) == 0) {
        double seconds = credit < 0 ? -credit / bytesPerSecond : BURST_SECONDS;
        TimeUnit.NANOSECONDS.timedWait(this, (long) Math.ceil(seconds * 1e9));
      }
      return granted;
    } finally {
      changesWaiting -= background ? 0 : 1;
    }
  }

  /** 0 if none may go now. A piece is paid for after it has gone. */
  synchronized int tryAcquire(long wanted, boolean background) {
    if (bytesPerSecond == 0) {
      return (int) Math.min(wanted, MOST_BYTES);
    }
    accrue();
    if (credit < 0 || (background && changesWaiting > 0)) {
      return 0;
    }
    int piece =
        (int)
            Math.min(
                Math.min(wanted, MOST_BYTES), (long) Math.ceil(bytesPerSecond * BURST_SECONDS));
    credit -= piece;
    return piece;
  }

  private void accrue() {
    long now = nanoTime.getAsLong();
    credit =
        Math.min(
            credit + (now - creditedNanos) / 1e9 * bytesPerSecond, bytesPerSecond * BURST_SECONDS);
    creditedNanos = now;
  }
}
