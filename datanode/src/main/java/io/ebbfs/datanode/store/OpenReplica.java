package io.ebbfs.datanode.store;

import static io.ebbfs.common.Checksums.CHECKSUM_BYTES;
import static io.ebbfs.common.Checksums.CHUNK_BYTES;
import static io.ebbfs.proto.ErrorCode.CHECKSUM_MISMATCH;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.REPLICA_CLOSED;

import com.google.common.util.concurrent.MoreExecutors;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.datanode.store.GrowingFile.Extent;
import io.ebbfs.datanode.store.Replica.State;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A replica that a client is writing. It stays in memory, bound for a segment, until it is flushed,
 * grows large or finds the node's buffers full; from then on it has a file. No method blocks.
 */
public final class OpenReplica {
  /** What a packet costs in memory beyond its bytes. */
  private static final int PACKET_OVERHEAD_BYTES = 256;

  final long block;
  private final long maxLength;
  private final Reservation reservation;
  private final Semaphore memory;
  private final Executor writers;
  private final CompletableFuture<EbbException> interrupted = new CompletableFuture<>();
  private final List<Extent> buffered = new ArrayList<>();
  private int bufferedBytes;
  private long length;
  private int lastChecksum;
  private boolean accepting = true;
  private @Nullable Spill spill;
  private @Nullable CompletionStage<Optional<Replica>> closing;

  /** The file, and the executor on which everything is done to it in order. */
  private record Spill(GrowingFile file, Executor inOrder) {}

  OpenReplica(
      long block, long maxLength, Reservation reservation, Semaphore memory, Executor writers) {
    this.block = block;
    this.maxLength = maxLength;
    this.reservation = reservation;
    this.memory = memory;
    this.writers = writers;
  }

  static EbbException closedError(long block) {
    return new EbbException(
        REPLICA_CLOSED,
        "The datanode takes no more bytes for blk_%d; go on in a new block.",
        block);
  }

  /** Completes, with what to tell the writer, if the replica is closed before its last packet. */
  public CompletionStage<EbbException> interrupted() {
    return interrupted;
  }

  /**
   * Checks a packet and takes its new bytes. The result is the replica's length, once it is as
   * durable as was asked. CLOSE only ends the intake: {@link ReplicaStore#close(OpenReplica)} must
   * follow.
   */
  public CompletionStage<Long> append(Packet packet, Durability durability) throws EbbException {
    ByteBuffer data = packet.getData().asReadOnlyByteBuffer().slice();
    ByteBuffer checksums = packet.getChecksums().asReadOnlyByteBuffer().slice();
    if (data.remaining() > Limits.MAX_PACKET_BYTES) {
      throw invalid("is larger than 1 MiB");
    }
    if (!Checksums.match(data, checksums)) {
      throw new EbbException(
          CHECKSUM_MISMATCH,
          "The bytes of blk_%d from offset %d do not match their checksums.",
          block,
          packet.getOffset());
    }
    synchronized (this) {
      if (!accepting) {
        throw closedError(block);
      }
      int newBytes = data.hasRemaining() ? take(packet.getOffset(), data, checksums) : 0;
      accepting = durability != Durability.CLOSE;
      int cost = newBytes == 0 ? 0 : data.limit() + PACKET_OVERHEAD_BYTES;
      boolean flush = durability == Durability.FLUSH || durability == Durability.SYNC;
      if (spill == null && (length == 0 || (!flush && tryBuffer(cost)))) {
        return CompletableFuture.completedFuture(length);
      }
      return writeBuffered(durability);
    }
  }

  /** Adds the bytes past the present length to {@link #buffered}, and returns their count. */
  private int take(long offset, ByteBuffer data, ByteBuffer checksums) throws EbbException {
    int repeated = (int) (length % CHUNK_BYTES);
    if (offset != length - repeated || data.limit() < repeated) {
      throw invalid("does not start with the chunk at offset " + (length - repeated));
    }
    if (repeated > 0 && Checksums.compute(data.slice(0, repeated)).getInt() != lastChecksum) {
      throw invalid("changes bytes that were already written");
    }
    if (offset + data.limit() > maxLength) {
      throw invalid("ends past the block's greatest length of " + maxLength);
    }
    int newBytes = data.limit() - repeated;
    if (newBytes > 0) {
      buffered.add(new Extent(length, data.slice(repeated, newBytes), checksums));
      length += newBytes;
      lastChecksum = checksums.getInt(checksums.limit() - CHECKSUM_BYTES);
    }
    return newBytes;
  }

  private EbbException invalid(String fault) {
    return new EbbException(INVALID_ARGUMENT, "A packet of blk_%d %s.", block, fault);
  }

  private boolean tryBuffer(int cost) {
    if (length > SmallReplica.MAX_BYTES
        || bufferedBytes + cost > 2 * SmallReplica.MAX_BYTES
        || !memory.tryAcquire(cost)) {
      return false;
    }
    bufferedBytes += cost;
    return true;
  }

  private CompletionStage<Long> writeBuffered(Durability durability) {
    if (spill == null) {
      spill =
          new Spill(
              new GrowingFile(reservation.disk, block, maxLength, writers),
              MoreExecutors.newSequentialExecutor(writers));
    }
    GrowingFile file = spill.file();
    List<Extent> extents = List.copyOf(buffered);
    int held = bufferedBytes;
    buffered.clear();
    bufferedBytes = 0;
    return Workers.call(spill.inOrder(), () -> file.append(extents, durability))
        .whenComplete((written, failure) -> memory.release(held));
  }

  /** The part that readers may see, if any. */
  synchronized @Nullable Replica flushed() {
    return spill == null ? null : spill.file().flushed();
  }

  /**
   * Stops the intake and commits every byte that was accepted; empty if there was none. The caller
   * holds the block's lane. A second call gets the first one's result.
   */
  CompletionStage<Optional<Replica>> close() {
    boolean early;
    CompletionStage<Optional<Replica>> result;
    synchronized (this) {
      early = accepting;
      accepting = false;
      if (closing == null) {
        int held = bufferedBytes;
        closing =
            commit()
                .whenComplete(
                    (replica, failure) -> {
                      memory.release(held);
                      reservation.release();
                    });
        buffered.clear();
      }
      result = closing;
    }
    if (early) {
      interrupted.complete(closedError(block));
    }
    return result;
  }

  private CompletionStage<Optional<Replica>> commit() {
    Committer committer = reservation.disk.committer;
    if (spill != null) {
      return Workers.call(spill.inOrder(), spill.file()::finish)
          .thenCompose(
              written ->
                  written.isEmpty()
                      ? CompletableFuture.completedFuture(written)
                      : committer.addFile(written.get(), null).thenApply(Optional::of));
    }
    return length == 0
        ? CompletableFuture.completedFuture(Optional.empty())
        : committer.pack(assemble(), null).thenApply(Optional::of);
  }

  private SmallReplica assemble() {
    ByteBuffer checksums = ByteBuffer.allocate(Checksums.sizeFor(length));
    List<ByteBuffer> data = new ArrayList<>(buffered.size());
    for (Extent extent : buffered) {
      checksums.position(Checksums.sizeFor(Checksums.chunkStart(extent.offset())));
      checksums.put(extent.checksums().duplicate());
      data.add(extent.data());
    }
    return new SmallReplica(block, (int) length, checksums.flip(), data, State.STORED);
  }

  /** Whether it has flushed bytes but could not be closed, on a disk that is still in service. */
  synchronized boolean isSalvageable() {
    return closing != null
        && closing.toCompletableFuture().isCompletedExceptionally()
        && flushed() != null
        && !reservation.disk.hasFailed();
  }

  /** Commits what is sound in its file. The writer's close stays failed. */
  synchronized CompletionStage<Replica> salvage() {
    Spill left = Objects.requireNonNull(spill);
    return Workers.call(left.inOrder(), left.file()::salvage)
        .thenCompose(replica -> reservation.disk.committer.addFile(replica, null));
  }

  /** Deletes the file of a replica that could not be closed. */
  synchronized void discard() {
    if (spill != null) {
      spill.inOrder().execute(spill.file()::discard);
    }
  }
}
