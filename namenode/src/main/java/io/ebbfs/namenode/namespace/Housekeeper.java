package io.ebbfs.namenode.namespace;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that reclaims garbage, ends expired leases and forgets old answers. It has one slice
 * with the writer at a time, so clients' edits pass in between.
 */
public final class Housekeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Housekeeper.class);
  private static final Duration TICK = Duration.ofMillis(250);
  private static final long UNKNOWN = -1;

  private final RowStore store;
  private final NamespaceWriter writer;
  private final LeaseSweep leaseSweep;
  private final List<Chore> chores;
  private final Semaphore news = new Semaphore(0);
  private final Thread thread = new Thread(this::run, "Housekeeper");
  private final AtomicLong garbageQueued = new AtomicLong();
  private volatile long garbageReclaimed = UNKNOWN;
  private volatile boolean closed;

  /** Those whose last step failed, so that a lasting failure is logged once. */
  private final Set<Chore> failing = new HashSet<>();

  public Housekeeper(
      RowStore store,
      NamespaceWriter writer,
      BlockLayer blocks,
      Leases leases,
      MetricRegistry metrics) {
    this.store = store;
    this.writer = writer;
    this.leaseSweep =
        new LeaseSweep(store, writer, blocks, leases, metrics.meter("namespace.expired-leases"));
    this.chores =
        List.of(new RetrySweep(store, writer, leases::nanoTime), this::reclaim, leaseSweep);
    Gauge<Long> waiting =
        () -> garbageReclaimed == UNKNOWN ? 0 : garbageQueued.get() - garbageReclaimed;
    metrics.register("namespace.garbage", waiting);
  }

  public void start() {
    thread.start();
  }

  /** Must be told of every edit before its operations are answered. */
  public void applied(Edit edit) {
    for (Edit.RowChange<?, ?> change : edit.changes()) {
      change.ifIn(
          Schema.GARBAGE,
          (position, garbage) -> {
            if (position > garbageQueued.getAndAccumulate(position, Math::max)) {
              news.release();
            }
          });
      change.ifIn(
          Schema.LEASES,
          (inode, lease) -> {
            if (lease != null && lease.getEnded()) {
              leaseSweep.request();
              news.release();
            }
          });
    }
  }

  /** Whether the blocks of everything deleted so far have been deleted from the rows. */
  public boolean isIdle() {
    // In this order, as a slice may queue more garbage before it counts as done.
    long reclaimed = garbageReclaimed;
    return reclaimed >= garbageQueued.get();
  }

  private boolean reclaim() throws EbbException {
    if (garbageReclaimed == UNKNOWN) {
      try (Snapshot rows = store.snapshot()) {
        garbageQueued.accumulateAndGet(rows.get(Counter.GARBAGE_QUEUED), Math::max);
        garbageReclaimed = rows.get(Counter.GARBAGE_RECLAIMED);
      }
    }
    if (!isIdle()) {
      garbageReclaimed = writer.submit(Garbage::reclaim).join();
    }
    return !isIdle();
  }

  private void run() {
    while (!closed) {
      boolean more = false;
      for (Chore chore : chores) {
        more |= step(chore);
      }
      if (!more) {
        boolean unused = Uninterruptibles.tryAcquireUninterruptibly(news, TICK);
      }
      news.drainPermits();
    }
  }

  private boolean step(Chore chore) {
    try {
      boolean more = chore.step();
      failing.remove(chore);
      return more;
    } catch (EbbException | RuntimeException e) {
      // A refusal is the namenode starting, stopping, overloaded or in safe mode.
      if (!(Throwables.getRootCause(e) instanceof EbbException) && failing.add(chore)) {
        LOG.error("Housekeeping failed, and will be tried again", e);
      }
      return false;
    }
  }

  @Override
  public void close() {
    closed = true;
    news.release();
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
