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

  /** How long so many bytes take, in one request. */
  long nanosFor(long bytes) {
    return nanosPerRequest + (long) ((double) bytes * SECOND / bytesPerSecond);
  }

  /** Queues some bytes, and returns how long it will be until they are through. */
  long book(long bytes) {
    busyUntil = Math.max(busyUntil, events.now()) + nanosFor(bytes);
    return busyUntil - events.now();
  }
}
