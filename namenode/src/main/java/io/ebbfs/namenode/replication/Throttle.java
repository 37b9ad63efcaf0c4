package io.ebbfs.namenode.replication;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One rate limit, which gives credit for a tick at a time. Unused credit is not saved up. A copy
 * that outlasts its first tick keeps the rate that it was given and pays as it goes, so a slow one
 * leaves the rest of the limit to others.
 */
final class Throttle {
  /** A copy keeps its rate to its end, so none is given a smaller part of the limit than this. */
  private static final int SMALLEST_PART = 16;

  private final long bytesPerSecond;
  private final Map<Copy, Double> unpaidBytes = new LinkedHashMap<>();
  private long spareRate;
  private double credit;
  private double tickSeconds;
  private boolean retired;

  Throttle(long bytesPerSecond) {
    this.bytesPerSecond = bytesPerSecond;
    this.spareRate = bytesPerSecond;
  }

  long bytesPerSecond() {
    return bytesPerSecond;
  }

  /** What the copies that are still paying leave of it. */
  long spareRate() {
    return spareRate;
  }

  boolean isOpen() {
    return retired || (credit > 0 && spareRate > bytesPerSecond / SMALLEST_PART);
  }

  void charge(Copy copy) {
    unpaidBytes.put(copy, (double) copy.bytes());
    spareRate -= copy.bytesPerSecond();
    pay(copy);
  }

  private void pay(Copy copy) {
    double unpaid = requireNonNull(unpaidBytes.get(copy));
    double due = copy.bytesPerSecond() * tickSeconds;
    credit -= Math.min(unpaid, due);
    if (unpaid > due) {
      unpaidBytes.put(copy, unpaid - due);
    } else {
      release(copy);
    }
  }

  void release(Copy copy) {
    if (unpaidBytes.remove(copy) != null) {
      spareRate += copy.bytesPerSecond();
    }
  }

  void refill(long elapsedNanos) {
    tickSeconds = elapsedNanos / 1e9;
    credit = Math.min(0, credit) + bytesPerSecond * tickSeconds;
    List.copyOf(unpaidBytes.keySet()).forEach(this::pay);
  }

  /** Lets the lanes that waited for it run dry: their blocks are filed elsewhere by now. */
  void retire() {
    retired = true;
  }
}
