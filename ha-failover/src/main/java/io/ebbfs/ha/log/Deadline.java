package io.ebbfs.ha.log;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/** A moment on this process's monotonic clock. */
record Deadline(long nanos) {
  static Deadline in(Duration time) {
    return new Deadline(System.nanoTime() + time.toNanos());
  }

  Duration left() {
    return Duration.ofNanos(Math.max(0, nanos - System.nanoTime()));
  }

  boolean hasPassed() {
    return nanos - System.nanoTime() <= 0;
  }

  <T> T await(Future<T> result) throws ExecutionException, TimeoutException {
    try {
      return result.get(left().toNanos(), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ExecutionException(e);
    }
  }

  /** Waits for work whose failure does not matter, and says whether it has succeeded. */
  boolean tryAwait(Future<?> result) {
    try {
      await(result);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      return false;
    }
  }
}
