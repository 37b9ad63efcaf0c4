package io.ebbfs.testcluster.bench.driver;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** How long each of many calls took. Thread-safe. */
public final class Latencies {
  private final List<Long> nanos = new ArrayList<>();

  void time(Threads.Task call, int number) throws IOException {
    time(call, number, System.nanoTime());
  }

  void time(Threads.Task call, int number, long began) throws IOException {
    call.run(number);
    add(System.nanoTime() - began);
  }

  public synchronized void add(long tookNanos) {
    nanos.add(tookNanos);
  }

  /** The number of calls, and then their median, 99th percentile and longest, in seconds. */
  public synchronized List<Double> summary() {
    nanos.sort(null);
    return List.of((double) nanos.size(), percentile(50), percentile(99), percentile(100));
  }

  /** By nearest rank, so it is the time of a real call. */
  private double percentile(int percent) {
    return nanos.get((nanos.size() * percent + 99) / 100 - 1) / 1e9;
  }
}
