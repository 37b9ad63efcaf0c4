package io.ebbfs.datanode.store;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NODE_LEAVING;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.codahale.metrics.MetricRegistry;
import com.google.common.io.Closer;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Causes;
import io.ebbfs.common.text.Units;
import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReplicaChange.Kind;
import io.ebbfs.proto.ReplicaLocation;
import io.ebbfs.proto.ReplicaRef;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's replicas, at most one for each block. Every change runs in its block's lane, and is
 * reported there once it is durable and before its caller hears of it. No method waits for a sync.
 */
public final class ReplicaStore implements Closeable {
  /** The counter of file, directory and index syncs. */
  public static final String SYNCS = "syncs";

  /** So many threads of each kind may wait for a disk. */
  public static final int THREADS_PER_DISK = 8;

  private static final Logger LOG = LoggerFactory.getLogger(ReplicaStore.class);

  private final Wakeups wakeups = new Wakeups();
  private final Workers readers;
  private final Workers writers;
  private final BlockLanes lanes;
  private final Disks disks;
  private final Fences fences;
  private final Writes writes;
  private final Suspects suspects;
  private final Verifier verifier;

  /** Stops the background work: scans, re-reads and compaction. */
  private final Closer chores = Closer.create();

  private volatile Consumer<ReplicaChange> listener = change -> {};
  private volatile boolean refusingCopies;

  /** Locks the data directories, and mends what a crash left in them. */
  public ReplicaStore(Config config, FileLayer files, MetricRegistry metrics) throws IOException {
    int threads = THREADS_PER_DISK * config.get(Settings.DATA_DIRS).size();
    this.readers = new Workers("datanode-read", threads);
    this.writers = new Workers("datanode-write", threads);
    this.lanes = new BlockLanes(writers);
    this.disks = Disks.open(config, files, wakeups, metrics);
    this.fences = new Fences(disks.identity(), writers);
    this.writes = new Writes(disks, fences, lanes, writers);
    this.suspects =
        new Suspects(
            disks,
            writes,
            lanes,
            readers,
            replica -> listener.accept(replica.toChange()),
            metrics.counter("replicas.corrupt"));
    chores.register(suspects::close);
    this.verifier = new Verifier(disks, writes, lanes, suspects, this::report, metrics);
    chores.register(verifier::close);
    metrics.registerGauge("disks", disks::readings);
    metrics.registerGauge("reserved.bytes", disks::reservedBytes);
    try {
      for (Disk disk : disks.all()) {
        start(disk, config, metrics);
      }
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private void start(Disk disk, Config config, MetricRegistry metrics) throws IOException {
    List<Long> corrupt = new ArrayList<>();
    disk.start(corrupt::add);
    Compactor compactor = new Compactor(disk, lanes, wakeups, metrics);
    chores.register(compactor::close);
    compactor.start();
    corrupt.forEach(suspects::watch);
    Optional<Duration> period = config.get(Settings.SCAN_PERIOD);
    if (period.isPresent()) {
      DiskScanner scanner = new DiskScanner(disk, period.get(), suspects, metrics);
      chores.register(scanner::close);
      scanner.start();
    }
  }

  public Disks disks() {
    return disks;
  }

  public Wakeups wakeups() {
    return wakeups;
  }

  /** Threads that may wait for a disk to read. */
  public Executor readers() {
    return readers;
  }

  /** Sends later changes to this listener alone. Earlier ones are in {@link Disks#list}. */
  public void reportTo(Consumer<ReplicaChange> newListener) {
    listener = newListener;
  }

  /** The block that a caller asks for, provided that it means this node. */
  public long blockOf(ReplicaRef replica) throws EbbException {
    NodeId self = disks.identity().id();
    if (!replica.getNodeId().equals(self.value())) {
      throw new EbbException(
          NOT_FOUND,
          "Another datanode (%s) has taken over the address that was given for blk_%d.",
          self,
          replica.getBlockId());
    }
    return replica.getBlockId();
  }

  /** Opens a closed replica, or the flushed part of an open one. */
  public ReplicaReader read(long block) throws IOException {
    Replica replica = readable(block);
    while (true) {
      try {
        DiskHealth health = disks.of(replica).directory.health;
        health.requireInService();
        return new ReplicaReader(disks.fileOf(replica), replica, health::noteUse);
      } catch (NoSuchFileException e) {
        // Compaction or a new copy may have moved it since the row was read.
        Replica moved = readable(block);
        if (moved.disk() == replica.disk() && moved.place().isSameAs(replica.place())) {
          throw e;
        }
        replica = moved;
      }
    }
  }

  public long readableLength(long block) throws IOException {
    OpenReplica open = writes.get(block);
    return open != null && open.flushed() == null ? 0 : readable(block).length();
  }

  public ReplicaLocation locate(long block) throws IOException {
    Replica replica = readable(block);
    return ReplicaLocation.newBuilder()
        .setFile(disks.fileOf(replica).toString())
        .setOffset(replica.place().dataAt())
        .setLength(replica.length())
        .build();
  }

  private Replica readable(long block) throws IOException {
    OpenReplica open = writes.get(block);
    Replica replica = open != null ? open.flushed() : disks.find(block);
    if (replica == null) {
      throw new EbbException(NOT_FOUND, "The datanode has no bytes of blk_%d.", block);
    }
    return replica;
  }

  /** Starts a client's write. The caller must {@link #close(OpenReplica)} it, however it ends. */
  public OpenReplica create(long block, long maxLength) throws IOException {
    requireValid(block, maxLength);
    return writes.admit(block, maxLength);
  }

  /** Commits and reports what the replica holds, unless that has been done. */
  public CompletionStage<?> close(OpenReplica replica) {
    return lanes.run(
        replica.block,
        () -> writes.get(replica.block) == replica ? closeAndReport(replica) : replica.close());
  }

  private CompletionStage<Optional<Replica>> closeAndReport(OpenReplica replica) {
    return replica
        .close()
        .whenComplete(
            (closed, failure) -> {
              Replica flushed = replica.flushed();
              if (failure != null && flushed != null) {
                // Its file may hold the only synced bytes, so it is neither vouched for nor denied.
                LOG.error("Cannot close blk_{}: {}", replica.block, Causes.of(failure));
                listener.accept(flushed.asCorrupt().toChange());
                suspects.watch(replica.block);
                return;
              }
              if (failure != null) {
                replica.discard();
              }
              writes.remove(replica);
              report(replica.block, failure == null ? closed.orElse(null) : null);
            });
  }

  /** While this is set, copies are refused, also those under way. Clients' writes are not. */
  public void refuseCopies(boolean refuse) {
    refusingCopies = refuse;
  }

  private void requireTakingCopies() throws EbbException {
    if (refusingCopies) {
      throw new EbbException(NODE_LEAVING, "The datanode is leaving, and takes no more copies.");
    }
  }

  /**
   * Starts to take a copy, on the disk {@code diskId} if that has room.
   *
   * @param maxFill if above 0, the share of a disk that its replicas and incoming copies may fill
   */
  public IncomingCopy receive(long block, long length, String diskId, double maxFill)
      throws IOException {
    requireValid(block, length);
    requireTakingCopies();
    Reservation reservation = disks.reserve(block, Claim.forCopy(length, maxFill), diskId);
    try {
      return new IncomingCopy(
          block,
          length,
          reservation,
          writers,
          this::requireTakingCopies,
          placement -> withoutWriter(block, () -> install(block, reservation, placement)));
    } catch (IOException | RuntimeException e) {
      reservation.release();
      throw e;
    }
  }

  private CompletionStage<Replica> install(
      long block, Reservation reservation, IncomingCopy.Placement placement) throws IOException {
    Replica old = disks.find(block);
    CompletionStage<Replica> installed =
        old == null || old.disk() == reservation.disk.position
            ? placement.commit(old)
            : placement
                .commit(null)
                .thenCompose(copy -> disks.of(old).committer.delete(old).thenApply(gone -> copy));
    return installed.thenApply(
        copy -> {
          reservation.release();
          report(block, copy);
          return copy;
        });
  }

  /**
   * Closes the block to writers, present and future, and reports what the node holds of it. While a
   * failed disk may have it, nothing is reported: "absent" would make the namenode drop the block.
   */
  public CompletionStage<?> recover(long block) {
    return lanes.run(
        block,
        () -> {
          OpenReplica open = writes.get(block);
          if (open != null) {
            fences.add(block);
            return closeAndReport(open).thenRun(() -> {});
          }
          Replica replica = disks.find(block);
          if (replica != null) {
            report(block, replica);
          } else if (fences.names(block) || !disks.mayHide(block)) {
            return fences.addDurably(block).thenRun(() -> report(block, null));
          }
          return completedFuture(null);
        });
  }

  /**
   * Deletes a replica if that is still wanted when its turn comes, and reports it absent. Otherwise
   * no replica has changed, and only {@code ifDropped} is told.
   */
  public CompletionStage<?> delete(
      long block, BooleanSupplier stillWanted, Consumer<ReplicaChange> ifDropped) {
    return lanes.run(
        block,
        () -> {
          CompletionStage<Boolean> deleted =
              stillWanted.getAsBoolean()
                  ? afterWriter(block, () -> deleteClosed(block)).exceptionally(failure -> false)
                  : completedFuture(false);
          return deleted.thenAccept(
              done -> {
                if (done) {
                  listener.accept(change(Kind.ABSENT, block));
                } else {
                  ifDropped.accept(change(Kind.DELETE_DROPPED, block));
                }
              });
        });
  }

  private CompletionStage<Boolean> deleteClosed(long block) throws IOException {
    Replica replica = disks.find(block);
    if (replica == null) {
      fences.add(block);
      return completedFuture(true);
    }
    // A replacement that failed halfway has left a second replica on another disk.
    return disks
        .of(replica)
        .committer
        .delete(replica)
        .thenCompose(
            gone ->
                disks.all().size() == 1
                    ? completedFuture(true)
                    : BlockLanes.attempt(() -> deleteClosed(block)));
  }

  private <T> CompletionStage<T> withoutWriter(long block, BlockLanes.Step<T> step) {
    return lanes.run(block, () -> afterWriter(block, step));
  }

  /** Closes the block's open replica, if any, before a step that deletes or replaces it. */
  private <T> CompletionStage<T> afterWriter(long block, BlockLanes.Step<T> step) {
    OpenReplica open = writes.get(block);
    if (open == null) {
      return BlockLanes.attempt(step);
    }
    fences.add(block);
    return closeAndReport(open)
        .handle((closed, failure) -> failure == null)
        .thenCompose(
            closed ->
                BlockLanes.attempt(step)
                    .thenApply(
                        result -> {
                          if (!closed) {
                            open.discard();
                            writes.remove(open);
                          }
                          return result;
                        }));
  }

  /**
   * Re-reads a closed replica that is under suspicion, and reports it if it is bad. It stays on
   * disk. The result says whether it is corrupt.
   */
  public CompletionStage<Boolean> recheck(long block) {
    return suspects.recheck(block);
  }

  /** Re-reads replicas, and reports each as verified, corrupt or absent while that is wanted. */
  public void verify(List<Long> blocks, BooleanSupplier stillWanted) {
    verifier.verify(blocks, stillWanted);
  }

  private void report(long block, @Nullable Replica replica) {
    report(replica == null ? change(Kind.ABSENT, block) : replica.toChange());
  }

  /** A block that is reported absent stays so, as far as clients' writes go. */
  private void report(ReplicaChange change) {
    if (change.getKind() == Kind.ABSENT) {
      fences.add(change.getBlockId());
    }
    listener.accept(change);
  }

  private static ReplicaChange change(Kind kind, long block) {
    return ReplicaChange.newBuilder().setKind(kind).setBlockId(block).build();
  }

  private static void requireValid(long block, long length) throws EbbException {
    if (block <= 0 || block == Long.MAX_VALUE || length <= 0 || length > Limits.MAX_BLOCK_BYTES) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "Cannot store block %d with %d bytes: ids start at 1, and a block holds from 1 byte to"
              + " %s.",
          block,
          length,
          Units.size(Limits.MAX_BLOCK_BYTES));
    }
  }

  /** Closes the open replicas with what they hold, and frees the directories. */
  @Override
  public void close() throws IOException {
    chores.close();
    writes.all().forEach(this::close);
    readers.close();
    writers.close();
    lanes.awaitIdle();
    disks.close();
  }
}
