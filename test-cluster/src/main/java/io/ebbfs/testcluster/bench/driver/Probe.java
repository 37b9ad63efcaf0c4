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
    long began = System.nanoTime();
    Runnable handOut =
        () -> {
          int number = calls.getAndIncrement();
          long due = began + MICROSECONDS.toNanos(number * PERIOD_MICROS);
          callers.execute(() -> time(call, number, due));
        };
    timetable = clock.scheduleAtFixedRate(handOut, 0, PERIOD_MICROS, MICROSECONDS);
  }

  /** From when it was due, as it may have waited for a caller. */
  private void time(Threads.Task call, int number, long dueNanos) {
    try {
      latencies.time(call, number, dueNanos);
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
