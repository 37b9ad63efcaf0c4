package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/** One direction of a TCP connection: in order, and held up rather than lost by a partition. */
final class Pipe {
  private static final long RETRANSMIT = 200 * MILLISECOND;

  private final Events events;
  private final Actor receiver;
  private final BooleanSupplier cut;
  private final Queue<Runnable> inFlight = new ArrayDeque<>();
  private long lastArrival;
  private int arrived;
  private boolean closed;

  Pipe(Events events, Actor receiver, BooleanSupplier cut) {
    this.events = events;
    this.receiver = receiver;
    this.cut = cut;
  }

  void send(Runnable delivery) {
    inFlight.add(delivery);
    lastArrival = Math.max(lastArrival, events.now() + events.latency());
    receiver.after(
        lastArrival - events.now(),
        () -> {
          if (++arrived == 1) {
            deliver();
          }
        });
  }

  private void deliver() {
    if (!closed && cut.getAsBoolean()) {
      receiver.after(RETRANSMIT, this::deliver);
      return;
    }
    for (; arrived > 0 && !closed; arrived--) {
      inFlight.remove().run();
    }
  }

  /** Loses what is on its way. */
  void close() {
    closed = true;
  }
}
