package io.ebbfs.datanode.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.codahale.metrics.Counter;
import io.ebbfs.common.text.Causes;
import io.ebbfs.datanode.store.Replica.State;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Judges the replicas that are under suspicion. One that is found bad is reported, stays on disk,
 * and is looked at again and again, as the fault may pass: once it reads well it is offered anew.
 */
final class Suspects implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Suspects.class);
  private static final long FIRST_WAIT_SECONDS = 1;
  private static final long LONGEST_WAIT_SECONDS = 60;

  private final Disks disks;
  private final Writes writes;
  private final BlockLanes lanes;
  private final Executor readers;
  private final Consumer<Replica> reports;
  private final Counter condemned;
  private final ScheduledExecutorService timer = Workers.timer("datanode-suspects");

  /** The blocks that have another look coming. A block enters and leaves in its lane. */
  private final Set<Long> watched = ConcurrentHashMap.newKeySet();

  Suspects(
      Disks disks,
      Writes writes,
      BlockLanes lanes,
      Executor readers,
      Consumer<Replica> reports,
      Counter condemned) {
    this.disks = disks;
    this.writes = writes;
    this.lanes = lanes;
    this.readers = readers;
    this.reports = reports;
    this.condemned = condemned;
  }

  /**
   * A first look, outside the block's lane: it also fails if the replica has just moved or gone.
   */
  boolean looksSound(Replica replica, Runnable onRead) {
    try {
      return ReplicaReader.isSoundOnDevice(disks.of(replica), replica, onRead);
    } catch (IOException e) {
      return false;
    }
  }

  /** Whether a {@link #recheck} finds the replica corrupt. */
  boolean awaitVerdict(long block) {
    return recheck(block).exceptionally(undecided -> false).toCompletableFuture().join();
  }

  /** Re-reads a closed replica, and says whether it is corrupt. */
  CompletionStage<Boolean> recheck(long block) {
    return inLane(
        block,
        () -> {
          Replica replica = disks.find(block);
          if (replica == null || replica.isCorrupt()) {
            return completedFuture(replica != null);
          }
          try {
            return isBad(replica) ? condemn(replica) : completedFuture(false);
          } catch (IOException e) {
            watch(block);
            throw e;
          }
        });
  }

  /** Keeps looking at a block until its replica is sound or gone. */
  void watch(long block) {
    if (watched.add(block)) {
      lookAgainIn(FIRST_WAIT_SECONDS, block);
    }
  }

  private <T> CompletionStage<T> inLane(long block, BlockLanes.Step<T> blocking) {
    return lanes.run(
        block, () -> Workers.call(readers, blocking::start).thenCompose(stage -> stage));
  }

  /** Fails if it cannot tell, as when the whole disk is away or descriptors have run out. */
  private boolean isBad(Replica replica) throws IOException {
    DataDirectory directory = disks.of(replica).directory;
    try {
      if (replica.length() > 0
          ? ReplicaReader.isSoundOnDevice(disks.of(replica), replica, () -> {})
              && ReplicaReader.isSound(directory.fileOf(replica), replica)
          : !replica.isCorrupt()) {
        return false;
      }
    } catch (IOException e) {
      LOG.warn("Cannot read blk_{} in {}: {}", replica.block(), directory.root, Causes.of(e));
      directory.health.noteError(e);
    }
    directory.requireReadable();
    return true;
  }

  private CompletionStage<Boolean> condemn(Replica replica) {
    LOG.warn("The replica of blk_{} in {} is corrupt", replica.block(), disks.fileOf(replica));
    condemned.inc();
    watch(replica.block());
    return disks
        .of(replica)
        .committer
        .restate(replica.asCorrupt())
        .handle(
            (marked, failure) -> {
              // A disk that cannot even record this must not hide it.
              reports.accept(replica.asCorrupt());
              return true;
            });
  }

  // The task throws nothing, and is dropped when the timer stops.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void lookAgainIn(long seconds, long block) {
    Runnable look =
        () -> {
          // Waiting here keeps a disk full of bad replicas from taking every reader thread.
          if (inLane(block, () -> reconsider(block).thenApply(bad -> bad || !watched.remove(block)))
              .exceptionally(undecided -> true)
              .toCompletableFuture()
              .join()) {
            lookAgainIn(Math.min(2 * seconds, LONGEST_WAIT_SECONDS), block);
          }
        };
    timer.schedule(look, seconds, TimeUnit.SECONDS);
  }

  /** The result says whether the block still has a bad replica. */
  private CompletionStage<Boolean> reconsider(long block) throws IOException {
    OpenReplica stranded = writes.get(block);
    if (stranded != null && stranded.isSalvageable()) {
      return stranded
          .salvage()
          .thenApply(
              saved -> {
                writes.remove(stranded);
                return offer(saved);
              });
    }
    Replica replica = disks.find(block);
    if (replica == null) {
      return completedFuture(false);
    } else if (isBad(replica)) {
      return replica.isCorrupt() ? completedFuture(true) : condemn(replica);
    } else if (!replica.isCorrupt()) {
      // It may have been reported corrupt while its row could not be changed.
      return completedFuture(offer(replica));
    }
    // The row no longer says whether its writer closed it, so the weaker claim is made.
    LOG.info("The replica of blk_{} in {} reads well again", block, disks.fileOf(replica));
    return disks.of(replica).committer.restate(replica.in(State.SALVAGED)).thenApply(this::offer);
  }

  private boolean offer(Replica sound) {
    reports.accept(sound);
    return false;
  }

  @Override
  public void close() {
    Workers.stop(timer);
  }
}
