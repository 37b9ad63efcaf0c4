package io.ebbfs.common;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A background thread that repeats one step. A step that throws is logged, counted and run again
 * after a pause, which doubles with each failure in a row. That suits work whose state is whole
 * between steps; a thread whose state a throw may leave half changed must end its process instead.
 */
public final class Worker implements AutoCloseable {
  public static final String RESTARTS = "workers.restarts";

  /** A rest that only {@link #wake} ends. */
  public static final Duration UNTIL_WOKEN = Duration.ofDays(36_500);

  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(100);
  private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(30);

  /** One round of the work. */
  @FunctionalInterface
  public interface Step {
    /** Returns how long to rest before the next round, unless woken. Zero goes on at once. */
    Duration run() throws IOException;
  }

  private final Step step;
  private final Counter restarts;
  private final Thread thread;
  private final Semaphore news = new Semaphore(0);
  private final CountDownLatch closing = new CountDownLatch(1);

  public Worker(String name, MetricRegistry metrics, Step step) {
    this.step = step;
    this.restarts = metrics.counter(RESTARTS);
    this.thread = new Thread(this::run, name);
  }

  public void start() {
    thread.start();
  }

  /** Has a step begin after this call, without a rest. It does not shorten a backoff. */
  public void wake() {
    news.release();
  }

  /** A long step asks this, to return early. */
  public boolean isClosed() {
    return closing.getCount() == 0;
  }

  private void run() {
    Duration backoff = FIRST_BACKOFF;
    while (!isClosed()) {
      try {
        Duration rest = step.run();
        backoff = FIRST_BACKOFF;
        boolean unused = Uninterruptibles.tryAcquireUninterruptibly(news, rest);
        news.drainPermits();
      } catch (IOException | RuntimeException | Error e) {
        // What a step relies on may be closing too.
        if (!isClosed()) {
          restarts.inc();
          LOG.error("{} failed, and restarts in {} ms", thread.getName(), backoff.toMillis(), e);
          boolean unused = Uninterruptibles.awaitUninterruptibly(closing, backoff);
          backoff = Comparators.min(backoff.multipliedBy(2), LONGEST_BACKOFF);
        }
      }
    }
  }

  /** Lets no further step begin, without waiting. */
  public void stop() {
    closing.countDown();
    wake();
  }

  /** Stops, and waits for the step that is under way, which is not interrupted. */
  @Override
  public void close() {
    stop();
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
