package io.ebbfs.datanode.store;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Makes one thread's background reads give way: they get a tenth of a busy disk's time. */
final class Breaks {
  static final long SHORTEST_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final int REST_PER_WORK_WHEN_BUSY = 9;

  private final DiskHealth health;
  private final int restPerWorkWhenIdle;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private long workingSinceNanos = System.nanoTime();
  private long dueNanos;

  Breaks(DiskHealth health, int restPerWorkWhenIdle) {
    this.health = health;
    this.restPerWorkWhenIdle = restPerWorkWhenIdle;
  }

  /** The time up to now was not spent on the disk. */
  void startWork() {
    workingSinceNanos = System.nanoTime();
  }

  /** Rests, if the work so far has earned that. */
  void afterRead() {
    long now = System.nanoTime();
    dueNanos +=
        (now - workingSinceNanos)
            * (health.isBusy() ? REST_PER_WORK_WHEN_BUSY : restPerWorkWhenIdle);
    workingSinceNanos = now;
    if (dueNanos >= SHORTEST_NANOS) {
      rest(Math.min(dueNanos, LONGEST_NANOS));
    }
  }

  private void rest(long nanos) {
    boolean unused = Uninterruptibles.awaitUninterruptibly(stopped, nanos, TimeUnit.NANOSECONDS);
    dueNanos = 0;
    startWork();
  }

  /** Ends this rest and all later ones. Any thread may call it. */
  void stop() {
    stopped.countDown();
  }

  boolean isStopped() {
    return stopped.getCount() == 0;
  }
}
