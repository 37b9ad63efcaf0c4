package io.ebbfs.namenode.decommission;

import io.ebbfs.namenode.blocks.Holdings.Total;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;

/**
 * How fast one drain goes, and so how long it has left. It measures from one arrival of copies to
 * another, as large blocks arrive in lumps, and begins again whenever the allowance changes.
 */
final class Pace {
  private static final long WINDOW_MILLIS = 30_000;
  private static final long SAMPLE_EVERY_MILLIS = 50;

  /** Over fewer, it matters too much which of the copies in flight have arrived. */
  private static final int ENOUGH_BLOCKS = 64;

  /** After a change, what is expected is believed over what is seen for at least this long. */
  private static final long SETTLING_MILLIS = 1000;

  /** A limit is believed, with no arrival, for the time of so many blocks. */
  private static final int BLOCKS_IN_FLIGHT = 8;

  /** A drain that gets this much of its share is held back by the limit, which counts bytes. */
  private static final double NEARLY = 0.8;

  /** What had been done in all by an arrival. */
  private record Sample(long millis, Total done) {}

  private final Deque<Sample> samples = new ArrayDeque<>();
  private Allowance allowance;
  private long allowedSinceMillis;
  private long nowMillis;
  private long lastProgressMillis;
  private Total left;
  private Total done = Total.NONE;

  /** The last rate that no limit held back, in bytes a second. */
  private double hardwareRate = Double.POSITIVE_INFINITY;

  Pace(long nowMillis, Total left, Allowance allowance) {
    this.left = left;
    this.allowance = allowance;
    this.nowMillis = nowMillis;
    this.allowedSinceMillis = nowMillis;
    this.lastProgressMillis = nowMillis;
    samples.add(new Sample(nowMillis, done));
  }

  void observe(long millis, Total nowLeft, Allowance nowAllowed) {
    nowMillis = Math.max(nowMillis, millis);
    if (nowLeft.blocks() < left.blocks()) {
      long bytes = Math.max(0, left.bytes() - nowLeft.bytes());
      done = done.plus(new Total(left.blocks() - nowLeft.blocks(), bytes));
      lastProgressMillis = nowMillis;
      addSample();
    }
    left = nowLeft;
    if (!nowAllowed.equals(allowance)) {
      if (isMeasured() && measuredRate() > 0 && !isLimitBound()) {
        hardwareRate = measuredRate();
      }
      allowance = nowAllowed;
      allowedSinceMillis = nowMillis;
      samples.clear();
      samples.add(new Sample(nowMillis, done));
    }
  }

  /** Keeps the later half of the time, which leaves a slow start behind, if that holds enough. */
  private void addSample() {
    if (samples.size() > 1
        && nowMillis / SAMPLE_EVERY_MILLIS == samples.getLast().millis() / SAMPLE_EVERY_MILLIS) {
      samples.removeLast();
    }
    samples.add(new Sample(nowMillis, done));
    long window = Math.min(WINDOW_MILLIS, (nowMillis - allowedSinceMillis) / 2);
    while (samples.size() > 2) {
      Sample second = samples.stream().skip(1).findFirst().orElseThrow();
      if (nowMillis - second.millis() < window
          || done.blocks() - second.done().blocks() < ENOUGH_BLOCKS) {
        break;
      }
      samples.removeFirst();
    }
  }

  long lastProgressMillis() {
    return lastProgressMillis;
  }

  /** How long the drain has gone without an arrival while it was allowed to move. */
  long idleMillis() {
    return nowMillis - samples.getLast().millis();
  }

  long ageMillis() {
    return nowMillis - allowedSinceMillis;
  }

  long bytesPerSecond() {
    return Math.round(rate());
  }

  OptionalLong secondsLeft() {
    double rate = rate();
    if (rate == 0) {
      return OptionalLong.empty();
    }
    double seconds = left.bytes() / rate;
    if (isMeasured() && !isLimitBound()) {
      // Either bytes or blocks may be what costs the time.
      long blocks = done.blocks() - samples.getFirst().done().blocks();
      seconds = (seconds + left.blocks() * measuredSeconds() / blocks) / 2;
    }
    // The copies in flight have had the time since the last arrival.
    double begun = Math.min(idleMillis(), longestGapMillis()) / 1000.0;
    return OptionalLong.of(Math.max(left.blocks() == 0 ? 0 : 1, Math.round(seconds - begun)));
  }

  private double rate() {
    if (isMeasured()) {
      return Math.min(measuredRate(), allowance.most());
    }
    double expected = expectedRate();
    if (Double.isInfinite(expected) || expected == 0) {
      return 0;
    }
    double blockMillis = 1000.0 * left.bytes() / Math.max(1, left.blocks()) / expected;
    return idleMillis() <= 2 * SETTLING_MILLIS + BLOCKS_IN_FLIGHT * blockMillis ? expected : 0;
  }

  private double expectedRate() {
    return Math.min(allowance.share(), hardwareRate);
  }

  private boolean isMeasured() {
    return samples.size() > 1
        && (ageMillis() >= SETTLING_MILLIS || Double.isInfinite(expectedRate()));
  }

  private boolean isLimitBound() {
    return measuredRate() >= NEARLY * allowance.share();
  }

  private double measuredRate() {
    return (done.bytes() - samples.getFirst().done().bytes()) / measuredSeconds();
  }

  /** A wait that is longer than any between arrivals is a slowdown, and counts. */
  private double measuredSeconds() {
    long end = Math.max(samples.getLast().millis(), nowMillis - patienceMillis());
    return Math.max(1, end - samples.getFirst().millis()) / 1000.0;
  }

  /** Under a limit, the next arrival is not due before a block's worth of time has passed. */
  private long patienceMillis() {
    double blockMillis = 1000.0 * left.bytes() / Math.max(1, left.blocks()) / allowance.share();
    return Math.max(longestGapMillis(), allowance.share() == 0 ? 0 : Math.round(blockMillis));
  }

  private long longestGapMillis() {
    long longest = 0;
    long previous = samples.getFirst().millis();
    for (Sample sample : samples) {
      longest = Math.max(longest, sample.millis() - previous);
      previous = sample.millis();
    }
    return longest;
  }
}
