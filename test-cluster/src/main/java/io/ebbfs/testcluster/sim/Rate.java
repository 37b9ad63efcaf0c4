package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.SECOND;

/** A disk or one direction of a network card, which serves its work in order. */
final class Rate {
  private final Events events;
  private final long nanosPerRequest;
  private long bytesPerSecond;
  private long busyUntil;

  Rate(Events events, long bytesPerSecond, long nanosPerRequest) {
    this.events = events;
    this.bytesPerSecond = bytesPerSecond;
    this.nanosPerRequest = nanosPerRequest;
  }

  void set(long bytesPerSecond) {
    this.bytesPerSecond = bytesPerSecond;
  }

  /** Queues some bytes, and returns how long it will be until they are through. */
  long book(long bytes) {
    long work = nanosPerRequest + (long) ((double) bytes * SECOND / bytesPerSecond);
    busyUntil = Math.max(busyUntil, events.now()) + work;
    return busyUntil - events.now();
  }
}
