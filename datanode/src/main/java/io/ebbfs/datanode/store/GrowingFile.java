package io.ebbfs.datanode.store;

import static io.ebbfs.common.Checksums.CHECKSUM_BYTES;
import static io.ebbfs.common.Checksums.CHUNK_BYTES;

import io.ebbfs.datanode.store.Replica.State;
import io.ebbfs.datanode.store.ReplicaFileFormat.Mark;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The file of an {@link OpenReplica}. Its methods block, and run one at a time. */
final class GrowingFile {
  /** New bytes, with the checksums of every chunk that they touch. */
  record Extent(long offset, ByteBuffer data, ByteBuffer checksums) {}

  private final Disk disk;
  private final long block;
  private final long maxLength;
  private final Executor background;
  private @Nullable ReplicaFile file;
  private long length;
  private int lastChecksum;
  private boolean nameSynced;

  /** After a failed write, later bytes would leave a gap. */
  private @Nullable IOException failure;

  private volatile @Nullable Replica flushed;

  GrowingFile(Disk disk, long block, long maxLength, Executor background) {
    this.disk = disk;
    this.block = block;
    this.maxLength = maxLength;
    this.background = background;
  }

  /** Returns the new length. */
  long append(List<Extent> extents, Durability durability) throws IOException {
    if (failure != null) {
      throw failure;
    }
    try {
      ReplicaFile out = file != null ? file : create();
      for (Extent extent : extents) {
        write(out, extent);
      }
      if (durability == Durability.SYNC) {
        sync(out);
      }
      if (durability != Durability.BUFFER) {
        flushed = row(out);
      }
      return length;
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  private ReplicaFile create() throws IOException {
    Replica.Place place = disk.newFilePlace(maxLength);
    Path path = disk.directory.replicaFile(block, place.file());
    file = new ReplicaFile(disk.directory.files, path, block, place, background);
    return file;
  }

  private void write(ReplicaFile out, Extent extent) throws IOException {
    long end = extent.offset() + extent.data().remaining();
    int checksum = extent.checksums().getInt(extent.checksums().limit() - CHECKSUM_BYTES);
    out.writeData(extent.offset(), extent.data());
    out.writeChecksums(extent.offset(), extent.checksums());
    if (end % CHUNK_BYTES != 0) {
      out.mark(new Mark(end, checksum, false));
    }
    length = end;
    lastChecksum = checksum;
  }

  private void sync(ReplicaFile out) throws IOException {
    out.sync();
    if (!nameSynced) {
      disk.directory.files.syncDirectory(disk.directory.replicas);
      nameSynced = true;
    }
  }

  /** For any thread. */
  @Nullable Replica flushed() {
    return flushed;
  }

  /** Syncs and closes what was written whole, and returns its row; empty if that is nothing. */
  Optional<Replica> finish() throws IOException {
    if (file == null || length == 0) {
      discard();
      return Optional.empty();
    }
    file.finish(length, lastChecksum);
    return Optional.of(row(file));
  }

  void discard() {
    if (file != null) {
      file.discard();
    }
  }

  private Replica row(ReplicaFile out) {
    return new Replica(block, disk.position, out.place, length, lastChecksum, State.STORED);
  }
}
