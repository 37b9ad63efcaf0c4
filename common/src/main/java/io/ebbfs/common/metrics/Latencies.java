package io.ebbfs.common.metrics;

import com.google.common.primitives.ImmutableDoubleArray;
import com.google.common.primitives.ImmutableLongArray;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * Counts durations in fixed buckets. Unlike a reservoir, it takes no lock and allocates nothing,
 * and the counts of many daemons can be added up.
 */
public final class Latencies {
  /** The most that a duration in each bucket can be. */
  public static final ImmutableDoubleArray BOUNDS_SECONDS =
      ImmutableDoubleArray.of(
          0.0001,
          0.00025,
          0.0005,
          0.001,
          0.0025,
          0.005,
          0.01,
          0.025,
          0.1,
          0.25,
          1,
          2.5,
          10,
          60,
          Double.POSITIVE_INFINITY);

  /** Each duration counts in one bucket alone. */
  public record Counts(ImmutableLongArray buckets, double totalSeconds) {}

  private final LongAdder[] buckets =
      Stream.generate(LongAdder::new).limit(BOUNDS_SECONDS.length()).toArray(LongAdder[]::new);

  /** In nanoseconds, the sum of many long streams would overflow within a year. */
  private final LongAdder totalMicros = new LongAdder();

  public void record(long nanos) {
    double seconds = nanos / 1e9;
    int bucket = 0;
    while (seconds > BOUNDS_SECONDS.get(bucket)) {
      bucket++;
    }
    buckets[bucket].increment();
    totalMicros.add(nanos / 1000);
  }

  public Counts counts() {
    return new Counts(
        ImmutableLongArray.copyOf(Arrays.stream(buckets).mapToLong(LongAdder::sum)),
        totalMicros.sum() / 1e6);
  }
}
