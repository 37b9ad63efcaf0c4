package io.ebbfs.datanode.store;

import static io.ebbfs.common.Checksums.CHECKSUM_BYTES;
import static io.ebbfs.common.Checksums.CHUNK_BYTES;

import io.ebbfs.common.Checksums;
import io.ebbfs.datanode.files.WritableFile;
import io.ebbfs.datanode.store.Replica.State;
import io.ebbfs.datanode.store.ReplicaFileFormat.Mark;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The file of an {@link OpenReplica}. Its methods block, and run one at a time. */
final class GrowingFile {
  /** New bytes, with the checksums of every chunk that they touch. */
  record Extent(long offset, ByteBuffer data, ByteBuffer checksums) {}

  private static final int REWRITE_BYTES = 256 << 10;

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
    long lengthBefore = length;
    int checksumBefore = lastChecksum;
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
      // The first append holds packets that were acknowledged from memory. Were a part of them
      // kept,
      // the replica would be reported as intact with less than was acknowledged.
      length = lengthBefore;
      lastChecksum = checksumBefore;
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

  /**
   * Makes a file that could not be closed durable, and returns the row of what is sound in it.
   * After a failed sync the kernel takes unwritten pages for written, so all are written again.
   */
  Replica salvage() throws IOException {
    Replica.Place place = Objects.requireNonNull(file).place;
    Path path = disk.directory.replicaFile(block, place.file());
    try (WritableFile out = disk.directory.files.open(path);
        FileChannel in = FileChannel.open(path)) {
      long dataBytes = Math.max(0, in.size() - place.dataAt());
      rewrite(in, out, 0, place.checksumsAt() + Checksums.sizeFor(dataBytes));
      rewrite(in, out, place.dataAt(), place.dataAt() + dataBytes);
      out.sync();
    }
    Mark end =
        ReplicaFileFormat.inspect(path, block, place.file())
            .orElseThrow(() -> new IOException("the replica's header is damaged"))
            .valid();
    return new Replica(
        block, disk.position, place, end.length(), end.lastChecksum(), State.SALVAGED);
  }

  private static void rewrite(FileChannel in, WritableFile out, long from, long to)
      throws IOException {
    for (long at = from; at < to; at += REWRITE_BYTES) {
      out.write(at, ReplicaReader.readFully(in, at, (int) Math.min(REWRITE_BYTES, to - at)));
    }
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
