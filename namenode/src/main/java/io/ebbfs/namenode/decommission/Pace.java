package io.ebbfs.namenode.decommission;

import io.ebbfs.namenode.blocks.Holdings.Total;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;

/** How fast one drain has gone of late. */
final class Pace {
  private static final long WINDOW_MILLIS = 30_000;
  private static final long SAMPLE_EVERY_MILLIS = 100;

  private record Sample(long millis, Total left) {}

  private final Deque<Sample> samples = new ArrayDeque<>();
  private Sample latest;
  private long lastProgressMillis;

  Pace(long nowMillis, Total left) {
    latest = new Sample(nowMillis, left);
    samples.add(latest);
    lastProgressMillis = nowMillis;
  }

  void observe(long nowMillis, Total left) {
    if (left.blocks() < latest.left().blocks()) {
      lastProgressMillis = nowMillis;
    }
    latest = new Sample(nowMillis, left);
    if (nowMillis - samples.getLast().millis() >= SAMPLE_EVERY_MILLIS) {
      samples.add(latest);
    }
    while (samples.size() > 1 && nowMillis - samples.getFirst().millis() > WINDOW_MILLIS) {
      samples.removeFirst();
    }
  }

  long lastProgressMillis() {
    return lastProgressMillis;
  }

  long bytesPerSecond() {
    return (long)
        (Math.max(0, samples.getFirst().left().bytes() - latest.left().bytes()) / seconds());
  }

  /** By the share of bytes and of blocks that went in the window, as either may be the cost. */
  OptionalLong secondsLeft() {
    Total before = samples.getFirst().left();
    Total left = latest.left();
    if (before.blocks() <= left.blocks() || before.bytes() <= left.bytes()) {
      return OptionalLong.empty();
    }
    double byBytes = (double) left.bytes() / (before.bytes() - left.bytes());
    double byBlocks = (double) left.blocks() / (before.blocks() - left.blocks());
    return OptionalLong.of((long) Math.ceil((byBytes + byBlocks) / 2 * seconds()));
  }

  private double seconds() {
    return Math.max(1, latest.millis() - samples.getFirst().millis()) / 1000.0;
  }
}
