package io.ebbfs.namenode.replication;

/**
 * One rate limit. A copy may start while there is any credit, and is charged in full; its source
 * then spreads it over the time that it has paid for. Unused credit is not saved up.
 */
final class Throttle {
  private final long bytesPerSecond;
  private double credit;

  Throttle(long bytesPerSecond) {
    this.bytesPerSecond = bytesPerSecond;
  }

  long bytesPerSecond() {
    return bytesPerSecond;
  }

  boolean isOpen() {
    return credit > 0;
  }

  void charge(long bytes) {
    credit -= bytes;
  }

  /** Forgives the debt for bytes that were never sent. */
  void refund(long bytes) {
    credit = Math.max(credit, Math.min(0, credit + bytes));
  }

  void refill(long elapsedNanos) {
    credit = Math.min(0, credit) + bytesPerSecond * (elapsedNanos / 1e9);
  }

  /** Lets the lanes that waited for it run dry: their blocks are filed elsewhere by now. */
  void retire() {
    credit = Double.POSITIVE_INFINITY;
  }
}
