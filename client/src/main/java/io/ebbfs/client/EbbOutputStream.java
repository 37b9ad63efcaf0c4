package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Writes at the end of a file. {@link #flush} promises nothing; {@link #hflush}, {@link #hsync} and
 * {@link #close} do. Once a call has failed the write is aborted, and nothing can complete the
 * file.
 */
public final class EbbOutputStream extends OutputStream {
  /** Leaves room in a packet for the short chunk that a flush makes it repeat. */
  static final int BUFFER_BYTES = 512 << 10;

  private static final int LEAST_BUFFER_BYTES = 1 << 10;

  private enum State {
    OPEN,
    COMPLETE,
    ABORTED
  }

  @FunctionalInterface
  private interface Step {
    void run() throws EbbException;
  }

  private final EbbPath path;
  private final long start;
  private final BlockWriter blocks;
  private final Leases.Lease lease;
  private final AtomicReference<State> state = new AtomicReference<>(State.OPEN);

  /** Why the write was aborted, unless the caller asked for that. */
  private volatile @Nullable EbbException failure;

  /** Grows with the file, so that a small one costs little. */
  private ByteBuffer buffer = ByteBuffer.allocate(0);

  private long written;

  EbbOutputStream(EbbPath path, long start, BlockWriter blocks, Leases.Lease lease) {
    this.start = start;
    this.path = path;
    this.blocks = blocks;
    this.lease = lease;
  }

  /** The offset in the file of the next byte. */
  public synchronized long position() {
    return start + written;
  }

  @Override
  public synchronized void write(int value) throws EbbException {
    checkOpen();
    makeRoom(1);
    buffer.put((byte) value);
    written++;
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws EbbException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    checkOpen();
    for (int done = 0; done < length; ) {
      makeRoom(length - done);
      int count = Math.min(length - done, buffer.remaining());
      buffer.put(bytes, offset + done, count);
      done += count;
      written += count;
    }
  }

  /** Returns when new readers can see every byte, and the death of a process cannot lose one. */
  public synchronized void hflush() throws EbbException {
    checkOpen();
    send(Durability.FLUSH);
  }

  /** As {@link #hflush}, and the bytes are on disk. Fails if the file was deleted or taken away. */
  public synchronized void hsync() throws EbbException {
    checkOpen();
    send(Durability.SYNC);
    // Datanodes go on taking bytes until they hear of that.
    attempt(lease::check);
  }

  /**
   * Completes the file, durably. After {@link #abort} it does nothing; after a failure it throws,
   * so that an error which was swallowed cannot pass for success.
   */
  @Override
  public synchronized void close() throws EbbException {
    if (state.get() != State.OPEN && failure == null) {
      return;
    }
    checkOpen();
    send(Durability.CLOSE);
    attempt(blocks::complete);
    state.set(State.COMPLETE);
    failure = null;
    lease.release();
  }

  /**
   * Gives up the write, unless it is complete. A file that is published on close vanishes; any
   * other is closed with what its datanodes hold. May be called from any thread.
   */
  public void abort() {
    if (state.compareAndSet(State.OPEN, State.ABORTED)) {
      blocks.cancel();
      lease.abort();
    }
  }

  /** Aborts a write that its owner did not give up, so that {@link #close} throws. */
  void fail(EbbException cause) {
    if (state.get() == State.OPEN) {
      failure = cause;
      abort();
    }
  }

  /** A full buffer is sent only when more follows, so that the last bytes go with the close. */
  private void makeRoom(int wanted) throws EbbException {
    if (buffer.hasRemaining()) {
      return;
    }
    if (buffer.position() == BUFFER_BYTES) {
      send(Durability.BUFFER);
    }
    long size = Math.max(LEAST_BUFFER_BYTES, written + Math.max(written, wanted));
    buffer = ByteBuffer.allocate((int) Math.min(size, BUFFER_BYTES)).put(buffer.flip());
  }

  private void send(Durability durability) throws EbbException {
    ByteBuffer bytes = buffer.slice(0, buffer.position());
    buffer = buffer.slice();
    attempt(() -> blocks.write(bytes, durability));
  }

  private void attempt(Step step) throws EbbException {
    try {
      step.run();
    } catch (EbbException e) {
      fail(e);
      throw cannotWrite(e);
    } catch (RuntimeException | Error e) {
      fail(new EbbException(IO_ERROR, "An earlier call failed (%s).", e).causedBy(e));
      throw e;
    }
  }

  private void checkOpen() throws EbbException {
    if (state.get() != State.OPEN) {
      EbbException cause = failure;
      throw cause != null
          ? cannotWrite(cause)
          : new EbbException(IO_ERROR, "The stream that wrote %s is closed.", path);
    }
  }

  private EbbException cannotWrite(EbbException cause) {
    // The namenode's sentences about a file start with its path.
    boolean named = cause.getMessage().startsWith(path + ": ");
    return cause.reworded("Cannot write %s%s", named ? "" : path + ": ", cause.getMessage());
  }
}
