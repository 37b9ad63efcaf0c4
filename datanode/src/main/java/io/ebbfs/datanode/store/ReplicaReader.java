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
      // Another block's bytes would come with that block's checksums, and pass for good.
      if (replica.place().packed()
          ? SegmentFormat.holdsAnother(file, replica)
          : ReplicaFileFormat.holdsAnother(file, replica)) {
        throw new Damaged("the replica's file holds another block");
      }
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  static boolean isSound(Path path, Replica replica) throws IOException {
    return isSound(path, replica, () -> {});
  }

  /**
   * Whether the whole replica is there and matches its checksums. An I/O error says nothing about
   * its bytes, so that is thrown.
   */
  static boolean isSound(Path path, Replica replica, Runnable onRead) throws IOException {
    try (ReplicaReader reader = new ReplicaReader(path, replica, onRead)) {
      return reader.matchesChecksums();
    } catch (NoSuchFileException | Damaged e) {
      return false;
    }
  }

  private boolean matchesChecksums() throws IOException {
    ByteBuffer data = ByteBuffer.allocate((int) Math.min(VERIFY_BYTES, length()));
    for (long offset = 0; offset < length(); offset += VERIFY_BYTES) {
      int bytes = (int) Math.min(VERIFY_BYTES, length() - offset);
      read(offset, data.clear().limit(bytes));
      if (!Checksums.match(data.flip(), checksums(offset, bytes))) {
        return false;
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

  /** Fails if the file ends before the replica does. */
  public void requireWhole() throws IOException {
    if (file.size() < replica.end()) {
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
    ByteBuffer checksums = ByteBuffer.allocate(Checksums.sizeFor(dataBytes));
    readFully(file, replica.place().checksumsAt() + Checksums.sizeFor(offset), checksums);
    if (offset + dataBytes == length()) {
      checksums.putInt(checksums.limit() - CHECKSUM_BYTES, replica.lastChecksum());
    }
    return checksums.flip();
  }

  /** Sends up to {@code bytes} with {@code sendfile}, and returns how many the target took. */
  public long transferTo(long offset, long bytes, WritableByteChannel target) throws IOException {
    long sent = file.transferTo(replica.place().dataAt() + offset, bytes, target);
    onRead.run();
    if (sent == 0) {
      requireWhole();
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
    ByteBuffer buffer = ByteBuffer.allocate(bytes);
    readFully(file, position, buffer);
    return buffer.flip();
  }

  private static Damaged truncated() {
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
