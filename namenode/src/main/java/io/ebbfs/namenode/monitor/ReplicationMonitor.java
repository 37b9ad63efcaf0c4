package io.ebbfs.namenode.monitor;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.namenode.replication.MonitorCore;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** The thread that drives the {@link MonitorCore}: the events that have come, then a turn. */
public final class ReplicationMonitor implements AutoCloseable {
  private static final long MAX_NANOS_BETWEEN_TURNS = Duration.ofMillis(2).toNanos();

  private final MonitorCore core;
  private final MonitorInbox inbox;
  private final Thread thread = new Thread(this::run, "ReplicationMonitor");
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private volatile long turnNanos = System.nanoTime();

  public ReplicationMonitor(MonitorCore core, MonitorInbox inbox) {
    this.core = core;
    this.inbox = inbox;
  }

  public void start() {
    thread.start();
  }

  /** Fails if the core threw. Its state can then not be trusted, so the namenode must not go on. */
  public CompletableFuture<Void> ended() {
    return ended;
  }

  /** Turns come several times a second. */
  public Duration sinceLastTurn() {
    long last = turnNanos;
    return Duration.ofNanos(System.nanoTime() - last);
  }

  private void run() {
    try {
      while (true) {
        turnNanos = System.nanoTime();
        boolean more = core.turn(turnNanos, MonitorCore.BUDGET);
        takeEvents(more ? Duration.ZERO : core.tick());
      }
    } catch (InterruptedException e) {
      ended.complete(null);
    } catch (RuntimeException | Error e) {
      ended.completeExceptionally(e);
    } finally {
      inbox.close();
    }
  }

  private void takeEvents(Duration wait) throws InterruptedException {
    MonitorInbox.Event event = inbox.poll(wait);
    long began = System.nanoTime();
    while (event != null) {
      event.action().accept(core);
      boolean turnIsDue = System.nanoTime() - began > MAX_NANOS_BETWEEN_TURNS;
      event = turnIsDue ? null : inbox.poll(Duration.ZERO);
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    Uninterruptibles.joinUninterruptibly(thread);
    inbox.close();
  }
}
