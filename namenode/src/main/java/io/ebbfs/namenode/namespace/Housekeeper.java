package io.ebbfs.namenode.namespace;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Worker;
import io.ebbfs.namenode.editlog.Answers;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Reclaims garbage, ends expired leases and versions, and forgets old answers. Each chore has a
 * worker, so that one that fails holds up no other, and one slice with the writer at a time, so
 * that clients' edits pass in between.
 */
public final class Housekeeper implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(250);
  private static final long UNKNOWN = -1;

  private final RowStore store;
  private final NamespaceWriter writer;
  private final LeaseSweep leaseSweep;
  private final BucketSweep bucketSweep;
  private final Worker bucketSweeper;
  private final Worker reclaimer;
  private final Worker leaseSweeper;
  private final List<Worker> workers;
  private final AtomicLong garbageQueued = new AtomicLong();
  private volatile long garbageReclaimed = UNKNOWN;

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
    this.reclaimer = worker("Garbage", this::reclaim, metrics);
    this.leaseSweeper = worker("LeaseSweep", leaseSweep, metrics);
    Chore retrySweep = new RetrySweep(store, writer, leases::nanoTime);
    this.bucketSweep = new BucketSweep(store, writer, blocks, leases::nanoTime);
    this.bucketSweeper = worker("BucketSweep", bucketSweep, metrics);
    this.workers =
        List.of(reclaimer, leaseSweeper, bucketSweeper, worker("RetrySweep", retrySweep, metrics));
    Gauge<Long> waiting =
        () -> garbageReclaimed == UNKNOWN ? 0 : garbageQueued.get() - garbageReclaimed;
    metrics.register("namespace.garbage", waiting);
  }

  public void start() {
    workers.forEach(Worker::start);
  }

  /** Must be told of every edit before its operations are answered. */
  public void applied(Edit edit) {
    for (Edit.RowChange<?, ?> change : edit.changes()) {
      change.ifIn(
          Schema.GARBAGE,
          (position, garbage) -> {
            if (position > garbageQueued.getAndAccumulate(position, Math::max)) {
              reclaimer.wake();
            }
          });
      change.ifPutIn(
          Schema.NODES,
          (id, node) -> {
            // So that the drain copies nothing that is due to go.
            if (node.getAdminState() == AdminState.DECOMMISSION_INPROGRESS) {
              bucketSweep.request();
              bucketSweeper.wake();
            }
          });
      change.ifIn(
          Schema.LEASES,
          (inode, lease) -> {
            if (lease != null && lease.getEnded()) {
              leaseSweep.request();
              leaseSweeper.wake();
            }
          });
    }
  }

  /** Whether every delete and change of policy or replication so far has reached its blocks. */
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
      garbageReclaimed = Answers.await(writer.submit(Garbage::reclaim));
    }
    return !isIdle();
  }

  private static Worker worker(String name, Chore chore, MetricRegistry metrics) {
    return new Worker(name, metrics, () -> step(chore));
  }

  private static Duration step(Chore chore) throws EbbException {
    try {
      return chore.step() ? Duration.ZERO : TICK;
    } catch (EbbException e) {
      if (e.code() == ErrorCode.INTERNAL || e.code() == ErrorCode.IO_ERROR) {
        throw e;
      }
      // A refusal is the namenode starting, stopping, deposed, overloaded or in safe mode.
      return TICK;
    }
  }

  @Override
  public void close() {
    workers.forEach(Worker::close);
  }
}
