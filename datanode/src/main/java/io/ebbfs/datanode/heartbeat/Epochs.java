package io.ebbfs.datanode.heartbeat;

import io.ebbfs.datanode.store.NodeIdentity;
import io.ebbfs.datanode.transfer.Transfers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Decides, for all sessions, whose word counts: only that of the highest epoch, and only once that
 * is on disk and the commands of earlier ones are done or dropped, and reported. The lock is held
 * for work on this node alone, and neither a standby nor a deposed namenode waits for it.
 */
final class Epochs {
  /** What a standby shows. */
  static final long NONE = 0;

  @FunctionalInterface
  interface Action {
    void run() throws IOException;
  }

  private final NodeIdentity identity;
  private final Transfers transfers;
  private final boolean ofPair;
  private final AtomicLong highest;

  /** The deletes and recoveries that a higher epoch must wait for, also of ended sessions. */
  private final List<CompletableFuture<?>> running = new ArrayList<>();

  private long entered;

  Epochs(NodeIdentity identity, Transfers transfers, boolean ofPair) {
    this.identity = identity;
    this.transfers = transfers;
    this.ofPair = ofPair;
    this.entered = identity.epoch();
    this.highest = new AtomicLong(entered);
  }

  long highest() {
    return highest.get();
  }

  boolean isCurrent(long epoch) {
    return epoch != NONE && epoch == highest.get();
  }

  /** Notes an epoch, and runs the action if none is higher. Returns whether it ran. */
  boolean runIfCurrent(long epoch, Action action) throws IOException {
    // Before the lock, so that a session in the middle of older commands starts no more of them.
    highest.accumulateAndGet(epoch, Math::max);
    if (!isCurrent(epoch)) {
      return false;
    }
    synchronized (this) {
      if (entered < epoch) {
        enter(epoch);
      }
      if (!isCurrent(epoch)) {
        return false;
      }
      action.run();
      return true;
    }
  }

  /** For an action to name the work that it has started. */
  synchronized void track(CompletableFuture<?> work) {
    running.removeIf(CompletableFuture::isDone);
    running.add(work);
  }

  /**
   * A copy whose last byte is on its way is not waited for, as its target may be frozen. It can
   * only add a sound replica. A namenode that is alone has no rival, so its unpaced copies go on.
   */
  private void enter(long epoch) throws IOException {
    track(transfers.drop(order -> true, order -> ofPair || order.isPaced()).toCompletableFuture());
    identity.raiseEpoch(epoch);
    CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new))
        .exceptionally(failure -> null)
        .join();
    entered = epoch;
  }
}
