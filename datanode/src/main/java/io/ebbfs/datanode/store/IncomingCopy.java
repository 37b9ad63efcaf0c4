package io.ebbfs.datanode.store;

import static io.ebbfs.common.Checksums.CHECKSUM_BYTES;
import static io.ebbfs.common.Checksums.CHUNK_BYTES;
import static io.ebbfs.proto.ErrorCode.CHECKSUM_MISMATCH;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.datanode.store.Replica.State;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A copy on its way in from another datanode, verified as its bytes arrive. One thread feeds it,
 * and ends it with either {@link #commit} or {@link #abort}. No method waits for a sync.
 */
public final class IncomingCopy {
  /** Commits the copy to its disk, in place of the replica that the disk holds. */
  @FunctionalInterface
  interface Placement {
    CompletionStage<Replica> commit(@Nullable Replica replaced) throws IOException;
  }

  /** Asked as each piece comes and before the commit, as the answer may change at any time. */
  @FunctionalInterface
  interface Gate {
    void requireOpen() throws EbbException;
  }

  private interface Destination {
    void write(ByteBuffer data) throws IOException;

    CompletionStage<?> commit();

    void discard();
  }

  private final long block;
  private final long length;
  private final Reservation reservation;
  private final Executor writers;
  private final Gate gate;
  private final Function<Placement, CompletionStage<?>> installer;
  private final Destination destination;
  private final ByteBuffer checksums;
  private final CRC32C chunkCrc = new CRC32C();
  private long announced;
  private long received;

  IncomingCopy(
      long block,
      long length,
      Reservation reservation,
      Executor writers,
      Gate gate,
      Function<Placement, CompletionStage<?>> installer)
      throws IOException {
    this.block = block;
    this.length = length;
    this.reservation = reservation;
    this.writers = writers;
    this.gate = gate;
    this.installer = installer;
    this.checksums = ByteBuffer.allocate(Checksums.sizeFor(length));
    this.destination = length <= SmallReplica.MAX_BYTES ? new InMemory() : new InFile();
  }

  /** Announces the next {@code dataBytes}, which end a chunk or the replica, by their checksums. */
  public void expect(ByteBuffer theirChecksums, int dataBytes) throws EbbException {
    gate.requireOpen();
    long end = announced + dataBytes;
    if (end > length
        || (end < length && dataBytes % CHUNK_BYTES != 0)
        || theirChecksums.remaining() != Checksums.sizeFor(dataBytes)) {
      throw new EbbException(INVALID_ARGUMENT, "A piece of blk_%d has the wrong size.", block);
    }
    checksums.put(theirChecksums);
    announced = end;
  }

  /** Takes announced bytes, cut anywhere. */
  public void write(ByteBuffer data) throws IOException {
    verify(data.slice());
    destination.write(data);
    received += data.remaining();
  }

  private void verify(ByteBuffer data) throws EbbException {
    int size = data.limit();
    while (data.position() < size) {
      long chunk = (received + data.position()) / CHUNK_BYTES;
      long chunkEnd = Math.min((chunk + 1) * CHUNK_BYTES, length) - received;
      chunkCrc.update(data.limit((int) Math.min(chunkEnd, size)));
      if (chunkEnd <= size) {
        if ((int) chunkCrc.getValue() != checksums.getInt((int) chunk * CHECKSUM_BYTES)) {
          throw new EbbException(
              CHECKSUM_MISMATCH,
              "The copy of blk_%d does not match its checksum at offset %d.",
              block,
              chunk * CHUNK_BYTES);
        }
        chunkCrc.reset();
      }
    }
  }

  public boolean isComplete() {
    return received == length;
  }

  /** The bytes that stay in memory until the commit ends. */
  public int heldBytes() {
    return checksums.capacity() + (length <= SmallReplica.MAX_BYTES ? (int) length : 0);
  }

  /** Completes once the copy is durable, has replaced any other replica, and is reported. */
  public CompletionStage<?> commit() {
    checksums.flip();
    return destination.commit().whenComplete((result, failure) -> reservation.release());
  }

  public void abort() {
    destination.discard();
    reservation.release();
  }

  private final class InMemory implements Destination {
    private final ByteBuf bytes = PooledByteBufAllocator.DEFAULT.directBuffer((int) length);

    @Override
    public void write(ByteBuffer data) {
      bytes.writeBytes(data.duplicate());
    }

    @Override
    public CompletionStage<?> commit() {
      SmallReplica replica =
          new SmallReplica(
              block, (int) length, checksums, List.of(bytes.nioBuffer()), State.STORED);
      return installer
          .apply(
              replaced -> {
                gate.requireOpen();
                return reservation.disk.committer.pack(replica, replaced);
              })
          .whenComplete((result, failure) -> bytes.release());
    }

    @Override
    public void discard() {
      bytes.release();
    }
  }

  /** Grows in the scratch directory, so that a start never takes half a copy for a replica. */
  private final class InFile implements Destination {
    private final Disk disk = reservation.disk;
    private final Path path;
    private final ReplicaFile file;
    private final @Nullable UncachedWriter uncached;

    InFile() throws IOException {
      Replica.Place place = disk.newFilePlace(length);
      this.path = disk.directory.replicaFile(block, place.file());
      this.file =
          new ReplicaFile(
              disk.directory.files, disk.directory.inScratch(path), block, place, writers);
      this.uncached = disk.uncachedCopies.tryAcquire() ? new UncachedWriter(file, writers) : null;
    }

    @Override
    public void write(ByteBuffer data) throws IOException {
      if (uncached != null) {
        uncached.append(data);
      } else {
        file.writeData(received, data);
      }
    }

    @Override
    public CompletionStage<?> commit() {
      return endWrites(UncachedWriter::finish)
          .whenComplete(
              (written, failure) -> {
                if (failure != null) {
                  file.discard();
                }
              })
          .thenCompose(written -> Workers.call(writers, this::finish))
          .thenCompose(
              replica -> installer.apply(replaced -> disk.committer.addFile(replica, replaced)));
    }

    private CompletionStage<?> endWrites(Function<UncachedWriter, CompletionStage<?>> end) {
      return uncached == null
          ? CompletableFuture.allOf()
          : end.apply(uncached).whenComplete((done, failure) -> disk.uncachedCopies.release());
    }

    private Replica finish() throws IOException {
      int lastChecksum = checksums.getInt(checksums.limit() - CHECKSUM_BYTES);
      try {
        file.writeChecksums(0, checksums);
        file.finish(length, lastChecksum);
        gate.requireOpen();
        reservation.requireWithinFill();
        disk.directory.files.move(disk.directory.inScratch(path), path);
      } catch (IOException e) {
        file.discard();
        throw e;
      }
      return new Replica(block, disk.position, file.place, length, lastChecksum, State.STORED);
    }

    @Override
    public void discard() {
      endWrites(UncachedWriter::abort).thenRunAsync(file::discard, writers);
    }
  }
}
