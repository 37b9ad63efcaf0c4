package io.ebbfs.datanode.store;

import static io.ebbfs.common.Checksums.CHECKSUM_BYTES;

import io.ebbfs.common.Checksums;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica as it was when it was opened. It holds the file open and stored bytes never change, so
 * a later write, delete or compaction does not affect it.
 */
public final class ReplicaReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaReader.class);
  private static final int VERIFY_BYTES = 256 << 10;

  /** The checksums of this much are read at once, as they lie apart from their data. */
  private static final int STRETCH_BYTES = 64 << 20;

  /** The file was read without an error, and does not hold the replica. */
  private static final class Damaged extends IOException {
    Damaged(String fault) {
      super(fault);
    }
  }

  private final Replica replica;
  private final FileChannel file;
  private final Runnable onRead;

  ReplicaReader(Path path, Replica replica, Runnable onRead) throws IOException {
    this.replica = replica;
    this.onRead = onRead;
    this.file = FileChannel.open(path);
    try {
      requireOwn(cached(file), replica);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Another block's bytes would come with that block's checksums, and pass for good. */
  private static void requireOwn(FileBytes file, Replica replica) throws IOException {
    if (replica.place().packed()
        ? SegmentFormat.holdsAnother(file, replica)
        : ReplicaFileFormat.holdsAnother(file, replica)) {
      throw new Damaged("the replica's file holds another block");
    }
  }

  /**
   * Whether the whole replica is there and matches its checksums, as a reader would find it. An I/O
   * error says nothing about its bytes, so that is thrown.
   */
  static boolean isSound(Path path, Replica replica) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      return matchesChecksums(cached(file), replica, () -> {});
    } catch (NoSuchFileException | Damaged e) {
      return false;
    }
  }

  /** As {@link #isSound}, but of what the device holds, whatever is in the page cache. */
  static boolean isSoundOnDevice(Disk disk, Replica replica, Runnable onRead) throws IOException {
    Path path = disk.directory.fileOf(replica);
    try (DeviceBytes file = new DeviceBytes(path, disk.blockBytes, replica.end())) {
      return matchesChecksums(file, replica, onRead);
    } catch (NoSuchFileException | Damaged e) {
      return false;
    }
  }

  private static boolean matchesChecksums(FileBytes file, Replica replica, Runnable onRead)
      throws IOException {
    requireOwn(file, replica);
    ByteBuffer data = ByteBuffer.allocate((int) Math.min(VERIFY_BYTES, replica.length()));
    for (long start = 0; start < replica.length(); start += STRETCH_BYTES) {
      int stretch = (int) Math.min(STRETCH_BYTES, replica.length() - start);
      ByteBuffer checksums = checksums(file, replica, start, stretch);
      for (int offset = 0; offset < stretch; offset += VERIFY_BYTES) {
        int bytes = Math.min(VERIFY_BYTES, stretch - offset);
        file.readFully(replica.place().dataAt() + start + offset, data.clear().limit(bytes));
        onRead.run();
        if (!Checksums.match(
            data.flip(), checksums.slice(Checksums.sizeFor(offset), Checksums.sizeFor(bytes)))) {
          return false;
        }
      }
    }
    return true;
  }

  public long length() {
    return replica.length();
  }

  public boolean isKnownCorrupt() {
    return replica.isCorrupt();
  }

  /** Fails if the file ends before this offset of the replica. */
  public void requireUpTo(long offset) throws IOException {
    if (file.size() < replica.place().dataAt() + offset) {
      throw truncated();
    }
  }

  /** Fills {@code into} with the bytes from {@code offset} on. */
  public void read(long offset, ByteBuffer into) throws IOException {
    readFully(file, replica.place().dataAt() + offset, into);
    onRead.run();
  }

  /** The checksums of a range that starts a chunk, and ends one or the replica. */
  public ByteBuffer checksums(long offset, int dataBytes) throws IOException {
    return checksums(cached(file), replica, offset, dataBytes);
  }

  private static ByteBuffer checksums(FileBytes file, Replica replica, long offset, int dataBytes)
      throws IOException {
    long position = replica.place().checksumsAt() + Checksums.sizeFor(offset);
    ByteBuffer checksums = file.readFully(position, Checksums.sizeFor(dataBytes));
    if (offset + dataBytes == replica.length()) {
      checksums.putInt(checksums.limit() - CHECKSUM_BYTES, replica.lastChecksum());
    }
    return checksums;
  }

  /** Sends up to {@code bytes} with {@code sendfile}, and returns how many the target took. */
  public long transferTo(long offset, long bytes, WritableByteChannel target) throws IOException {
    long sent = file.transferTo(replica.place().dataAt() + offset, bytes, target);
    onRead.run();
    if (sent == 0) {
      requireUpTo(offset + bytes);
    }
    return sent;
  }

  static void readFully(FileChannel file, long position, ByteBuffer into) throws IOException {
    long start = position - into.position();
    while (into.hasRemaining()) {
      if (file.read(into, start + into.position()) < 0) {
        throw truncated();
      }
    }
  }

  static ByteBuffer readFully(FileChannel file, long position, int bytes) throws IOException {
    return cached(file).readFully(position, bytes);
  }

  private static FileBytes cached(FileChannel file) {
    return (position, into) -> readFully(file, position, into);
  }

  static IOException truncated() {
    return new Damaged("the replica's file is cut short");
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      LOG.warn("Cannot close the file of blk_{}: {}", replica.block(), e.getMessage());
    }
  }
}
