package io.ebbfs.datanode.store;

import static io.ebbfs.common.Checksums.CHECKSUM_BYTES;

import io.ebbfs.common.Checksums;
import java.io.EOFException;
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

  private final Replica replica;
  private final FileChannel file;

  ReplicaReader(Path path, Replica replica) throws IOException {
    this.replica = replica;
    this.file = FileChannel.open(path);
  }

  /**
   * Whether the whole replica is there and matches its checksums. A file that exists but cannot be
   * opened, as when descriptors run out, says nothing about its bytes, so that is thrown.
   */
  static boolean isSound(Path path, Replica replica) throws IOException {
    try (ReplicaReader reader = new ReplicaReader(path, replica)) {
      return reader.matchesChecksums();
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private boolean matchesChecksums() {
    ByteBuffer data = ByteBuffer.allocate((int) Math.min(VERIFY_BYTES, length()));
    try {
      for (long offset = 0; offset < length(); offset += VERIFY_BYTES) {
        int bytes = (int) Math.min(VERIFY_BYTES, length() - offset);
        read(offset, data.clear().limit(bytes));
        if (!Checksums.match(data.flip(), checksums(offset, bytes))) {
          return false;
        }
      }
      return true;
    } catch (IOException e) {
      LOG.warn("Cannot read blk_{}: {}", replica.block(), e.getMessage());
      return false;
    }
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

  private static EOFException truncated() {
    return new EOFException("the replica's file is cut short");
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
