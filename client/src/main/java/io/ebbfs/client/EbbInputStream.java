package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import com.google.common.math.LongMath;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.FileStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Reads a file as it was when it was opened. Every byte is checked against its checksum, and a
 * replica that fails is passed over. Positional reads run in parallel with everything else.
 */
public final class EbbInputStream extends InputStream {
  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);
  private static final int COPY_BYTES = 256 << 10;

  // A reader that seeks may want only a little, so requests start small again and then grow.
  private static final long READ_AHEAD_AFTER_SEEK = 64 << 10;
  private static final int READ_AHEAD_GROWTH = 4;

  private final FileBlocks blocks;
  private final Datanodes datanodes;
  private final FailoverReader reader;
  private volatile boolean closed;

  /** The bytes from {@link #position} on that have been fetched. */
  private ByteBuffer fetched = NOTHING;

  private long position;
  private long readAhead = Long.MAX_VALUE;

  EbbInputStream(FileBlocks blocks) {
    this.blocks = blocks;
    this.datanodes = blocks.datanodes();
    this.reader = new FailoverReader(blocks, datanodes);
  }

  /** The file as it was opened. Its length includes what the open block's datanodes held. */
  public FileStatus status() {
    return blocks.status();
  }

  public long length() {
    return status().getLength();
  }

  public synchronized long position() {
    return position;
  }

  /** Moves to any offset from 0 to the length. */
  public synchronized void seek(long target) throws EbbException {
    checkOpen();
    if (target < 0 || target > length()) {
      throw outside(target);
    }
    long ahead = target - position;
    if (ahead >= 0 && ahead <= fetched.remaining()) {
      fetched.position(fetched.position() + (int) ahead);
    } else {
      unbuffer();
    }
    position = target;
  }

  @Override
  public synchronized long skip(long count) throws EbbException {
    long skipped = Math.max(0, Math.min(count, length() - position));
    seek(position + skipped);
    return skipped;
  }

  @Override
  public synchronized int available() {
    return fetched.remaining();
  }

  @Override
  public synchronized int read() throws EbbException {
    if (!fill(1)) {
      return -1;
    }
    position++;
    return Byte.toUnsignedInt(fetched.get());
  }

  @Override
  public synchronized int read(byte[] into, int offset, int length) throws EbbException {
    Objects.checkFromIndexSize(offset, length, into.length);
    if (length == 0) {
      return 0;
    }
    if (!fill(length)) {
      return -1;
    }
    int count = Math.min(length, fetched.remaining());
    fetched.get(into, offset, count);
    position += count;
    return count;
  }

  /** As {@link #read(byte[])}, into what remains of a buffer. */
  public synchronized int read(ByteBuffer into) throws EbbException {
    if (!into.hasRemaining()) {
      return 0;
    }
    if (!fill(into.remaining())) {
      return -1;
    }
    int count = move(fetched, into);
    position += count;
    return count;
  }

  /**
   * Reads from {@code start} without moving the stream's position.
   *
   * @return {@code length}, or less if the file ends first; -1 if it ends at or before {@code
   *     start}
   */
  public int read(long start, byte[] into, int offset, int length) throws EbbException {
    Objects.checkFromIndexSize(offset, length, into.length);
    return (int) read(start, ByteBuffer.wrap(into, offset, length));
  }

  /**
   * As {@link #read(long, byte[], int, int)}, filling one buffer after another with one request to
   * each block.
   */
  public long read(long start, ByteBuffer... into) throws EbbException {
    checkOpen();
    if (start < 0) {
      throw outside(start);
    }
    long wanted = 0;
    for (ByteBuffer target : into) {
      wanted += target.remaining();
    }
    if (start >= length()) {
      return wanted == 0 ? 0 : -1;
    }
    long end = start + Math.min(wanted, length() - start);
    try (FailoverReader ranged = new FailoverReader(blocks, datanodes)) {
      long at = start;
      ByteBuffer packet = NOTHING;
      for (ByteBuffer target : into) {
        while (target.hasRemaining() && at < end) {
          if (!packet.hasRemaining()) {
            packet = ranged.fetch(at, end);
          }
          at += move(packet, target);
        }
      }
    }
    return end - start;
  }

  private static int move(ByteBuffer from, ByteBuffer to) {
    int count = Math.min(from.remaining(), to.remaining());
    to.put(to.position(), from, from.position(), count).position(to.position() + count);
    from.position(from.position() + count);
    return count;
  }

  /** Gives up what was read ahead, and the datanode's stream. The next read asks again. */
  public synchronized void unbuffer() {
    fetched = NOTHING;
    readAhead = READ_AHEAD_AFTER_SEEK;
    reader.close();
  }

  @Override
  public synchronized long transferTo(OutputStream out) throws IOException {
    long start = position;
    byte[] buffer = new byte[(int) Math.max(1, Math.min(COPY_BYTES, length() - position))];
    for (int count; (count = read(buffer)) > 0; ) {
      out.write(buffer, 0, count);
    }
    return position - start;
  }

  @Override
  public synchronized void close() {
    closed = true;
    fetched = NOTHING;
    reader.close();
  }

  /** Returns false at the end of the file. */
  private boolean fill(int wanted) throws EbbException {
    checkOpen();
    if (!fetched.hasRemaining() && position < length()) {
      long ask = Math.min(Math.max(wanted, readAhead), length() - position);
      fetched = reader.fetch(position, position + ask);
      readAhead = LongMath.saturatedMultiply(readAhead, READ_AHEAD_GROWTH);
    }
    return fetched.hasRemaining();
  }

  private void checkOpen() throws EbbException {
    if (closed) {
      throw new EbbException(IO_ERROR, "The stream that read %s is closed.", status().getPath());
    }
  }

  private EbbException outside(long offset) {
    return new EbbException(
        INVALID_ARGUMENT,
        "Byte %d is outside %s, which has %d bytes.",
        offset,
        status().getPath(),
        length());
  }
}
