package io.ebbfs.testcluster.bench.driver;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Makes calls on a timetable, whether or not earlier ones have been answered. So every system gets
 * the same load, and a stall counts for each call that it holds up. A failed call ends the JVM.
 */
final class Probe {
  private static final long PERIOD_MICROS = 2500;
  private static final int CALLERS = 64;

  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
  private final AtomicInteger calls = new AtomicInteger();
  private final Latencies latencies = new Latencies();
  private final Future<?> timetable;

  Probe(Threads.Task call) {
    timetable =
        clock.scheduleAtFixedRate(
            () -> callers.execute(() -> time(call)), 0, PERIOD_MICROS, MICROSECONDS);
  }

  private void time(Threads.Task call) {
    try {
      latencies.time(call, calls.getAndIncrement());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Latencies stop() throws IOException, InterruptedException {
    timetable.cancel(false);
    finish(clock);
    finish(callers);
    return latencies;
  }

  private static void finish(ExecutorService threads) throws IOException, InterruptedException {
    threads.shutdown();
    if (!threads.awaitTermination(5, MINUTES)) {
      throw new IOException("A call has had no answer for 5 minutes.");
    }
  }
}
