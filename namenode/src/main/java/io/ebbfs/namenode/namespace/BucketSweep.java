package io.ebbfs.namenode.namespace;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.Answers;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Operation;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.proto.Lifecycle;
import io.ebbfs.proto.rows.BucketRow;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Decides when each bucket's lifecycle is applied, and clears away locks that have run out. */
final class BucketSweep implements Chore {
  private static final int SLICE = 256;
  private static final Duration SHORTEST_REST = Duration.ofMillis(250);
  private static final Duration LONGEST_REST = Duration.ofMinutes(10);
  private static final Duration LOCKS_REST = Duration.ofMinutes(1);

  /** A walk rests so many times as long as it took, so it has little of the writer's time. */
  private static final int REST_FACTOR = 20;

  /** When a walk is due, and what it has cost so far. */
  private final class Timer {
    long dueNanos = nanoTime.getAsLong();
    long spentNanos;

    boolean isDue() {
      return nanoTime.getAsLong() - dueNanos >= 0;
    }

    <T> T run(Operation<T> slice) throws EbbException {
      long began = nanoTime.getAsLong();
      T result = Answers.await(writer.submit(slice));
      spentNanos += nanoTime.getAsLong() - began;
      return result;
    }

    void rest(Duration least) {
      dueNanos = nanoTime.getAsLong() + Math.max(least.toNanos(), REST_FACTOR * spentNanos);
      spentNanos = 0;
    }
  }

  private record Walk(Lifecycle lifecycle, Timer timer, Expiry.Place place) {}

  private final RowStore store;
  private final NamespaceWriter writer;
  private final BlockLayer blocks;
  private final LongSupplier nanoTime;
  private final Timer locks;
  private final AtomicBoolean requested = new AtomicBoolean();
  private Map<Long, Walk> walks = Map.of();
  private @Nullable VersionKey nextLock;

  BucketSweep(RowStore store, NamespaceWriter writer, BlockLayer blocks, LongSupplier nanoTime) {
    this.store = store;
    this.writer = writer;
    this.blocks = blocks;
    this.nanoTime = nanoTime;
    this.locks = new Timer();
  }

  /** Has every lifecycle applied now. Any thread may call. */
  void request() {
    requested.set(true);
  }

  @Override
  public boolean step() throws EbbException {
    List<Map.Entry<Long, BucketRow>> buckets;
    try (Snapshot rows = store.snapshot()) {
      buckets =
          rows.get(Counter.BUCKETS) == 0
              ? List.of()
              : rows.page(Schema.BUCKETS, null, null, Limits.MAX_BUCKETS);
    }
    if (buckets.isEmpty()) {
      return false;
    }

    blocks.checkWritable();
    boolean now = requested.getAndSet(false);
    Map<Long, Walk> next = new HashMap<>();
    for (BucketRow bucket : Lists.transform(buckets, Map.Entry::getValue)) {
      if (bucket.hasLifecycle()) {
        Walk walk = walks.get(bucket.getId());
        if (walk == null
            || !walk.lifecycle().equals(bucket.getLifecycle())
            || (now && !walk.timer().isDue())) {
          walk = new Walk(bucket.getLifecycle(), new Timer(), Expiry.Place.startOf(bucket.getId()));
        }
        next.put(bucket.getId(), walk.timer().isDue() ? advance(walk) : walk);
      }
    }
    walks = next;

    if (locks.isDue()) {
      sweepLocks();
    }
    return locks.isDue() || walks.values().stream().anyMatch(walk -> walk.timer().isDue());
  }

  private Walk advance(Walk walk) throws EbbException {
    Optional<Expiry.Place> place = walk.timer().run(tx -> Expiry.advance(tx, walk.place()));
    if (place.isEmpty()) {
      Duration tenth = Duration.ofMillis(walk.lifecycle().getExpireNoncurrentMillis() / 10);
      walk.timer().rest(Comparators.min(Comparators.max(tenth, SHORTEST_REST), LONGEST_REST));
    }
    return new Walk(
        walk.lifecycle(),
        walk.timer(),
        place.orElse(Expiry.Place.startOf(walk.place().after().bucket())));
  }

  private void sweepLocks() throws EbbException {
    List<Map.Entry<VersionKey, Long>> slice = locks.run(this::dropLapsedLocks);
    nextLock = slice.size() < SLICE ? null : slice.get(SLICE - 1).getKey();
    if (nextLock == null) {
      locks.rest(LOCKS_REST);
    }
  }

  private List<Map.Entry<VersionKey, Long>> dropLapsedLocks(Transaction tx) {
    List<Map.Entry<VersionKey, Long>> slice = tx.page(Schema.LOCKS, nextLock, null, SLICE);
    slice.stream()
        .filter(lock -> lock.getValue() <= tx.nowMillis())
        .forEach(lock -> tx.delete(Schema.LOCKS, lock.getKey()));
    return slice;
  }
}
