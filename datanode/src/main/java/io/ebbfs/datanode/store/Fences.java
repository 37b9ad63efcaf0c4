package io.ebbfs.datanode.store;

import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The blocks on which no write may begin, because the namenode has heard that they are absent and
 * may have dropped them. A fence is never lifted. To bound them, old ones merge into a floor: ids
 * only rise, so a writer that the floor stops by mistake succeeds with its next block.
 */
final class Fences {
  private static final int MAX_EXACT = 100_000;

  private final NodeIdentity identity;
  private final Executor writers;
  private final NavigableSet<Long> exact = new TreeSet<>();
  private final AtomicLong toSave = new AtomicLong();
  private long floor;

  Fences(NodeIdentity identity, Executor writers) {
    this.identity = identity;
    this.writers = writers;
    this.floor = identity.fence();
  }

  synchronized boolean stops(long block) {
    return block <= floor || exact.contains(block);
  }

  /** Whether this very block was fenced, lately and in this run. */
  synchronized boolean names(long block) {
    return exact.contains(block);
  }

  /**
   * Lasts for this run. That is enough once the block's one write has come, or its file is gone.
   */
  synchronized void add(long block) {
    exact.add(block);
    if (exact.size() > MAX_EXACT) {
      long lowest = exact.first();
      exact.remove(lowest);
      floor = Math.max(floor, lowest);
    }
  }

  /** Completes when the fence would outlast a restart. Fences that come together share a sync. */
  CompletionStage<?> addDurably(long block) {
    add(block);
    toSave.accumulateAndGet(block, Math::max);
    return Workers.call(
        writers,
        () -> {
          identity.raiseFence(toSave.get());
          return true;
        });
  }
}
