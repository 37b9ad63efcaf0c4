package io.ebbfs.hadoop;

import static java.util.Objects.requireNonNull;

import io.ebbfs.client.EbbInputStream;
import io.ebbfs.common.EbbException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.ByteBufferPositionedReadable;
import org.apache.hadoop.fs.ByteBufferReadable;
import org.apache.hadoop.fs.CanUnbuffer;
import org.apache.hadoop.fs.FSExceptionMessages;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.statistics.IOStatistics;
import org.apache.hadoop.fs.statistics.IOStatisticsSource;
import org.apache.hadoop.fs.statistics.StreamStatisticNames;
import org.apache.hadoop.fs.statistics.impl.IOStatisticsBinding;

/** A file that is being read. Positioned and vectored reads run in parallel with all others. */
final class HadoopInputStream extends FSInputStream
    implements ByteBufferReadable,
        ByteBufferPositionedReadable,
        CanUnbuffer,
        StreamCapabilities,
        IOStatisticsSource {
  private static final Set<String> CAPABILITIES =
      Set.of(READBYTEBUFFER, PREADBYTEBUFFER, UNBUFFER, VECTOREDIO, IOSTATISTICS);

  private final EbbInputStream in;
  private final Executor readers;
  private final FileSystem.Statistics statistics;
  private final AtomicLong bytesRead = new AtomicLong();
  private final AtomicLong seeks = new AtomicLong();
  private volatile boolean closed;

  HadoopInputStream(EbbInputStream in, Executor readers, FileSystem.Statistics statistics) {
    this.in = in;
    this.readers = readers;
    this.statistics = statistics;
  }

  @Override
  public int read() throws IOException {
    try {
      int value = in.read();
      counted(value < 0 ? 0 : 1);
      return value;
    } catch (EbbException e) {
      throw Errors.of(e);
    }
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    try {
      return counted(in.read(into, offset, length));
    } catch (EbbException e) {
      throw Errors.of(e);
    }
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    try {
      return counted(in.read(into));
    } catch (EbbException e) {
      throw Errors.of(e);
    }
  }

  @Override
  public int read(long position, byte[] into, int offset, int length) throws IOException {
    validatePositionedReadArgs(position, into, offset, length);
    return read(position, ByteBuffer.wrap(into, offset, length));
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    if (position < 0) {
      throw new EOFException(FSExceptionMessages.NEGATIVE_SEEK);
    }
    return counted(Errors.finding(() -> in.read(position, into)).intValue());
  }

  @Override
  public void readFully(long position, ByteBuffer into) throws IOException {
    read(position, into);
    if (into.hasRemaining()) {
      throw new EOFException(FSExceptionMessages.EOF_IN_READ_FULLY);
    }
  }

  @Override
  public int minSeekForVectorReads() {
    return VectoredRead.MAX_GAP_BYTES;
  }

  @Override
  public int maxReadSizeForVectorReads() {
    return VectoredRead.MAX_SPAN_BYTES;
  }

  @Override
  public void readVectored(List<? extends FileRange> ranges, IntFunction<ByteBuffer> allocate)
      throws IOException {
    readVectored(ranges, allocate, buffer -> {});
  }

  @Override
  public void readVectored(
      List<? extends FileRange> ranges,
      IntFunction<ByteBuffer> allocate,
      Consumer<ByteBuffer> release)
      throws IOException {
    requireNonNull(release);
    checkOpen();
    for (VectoredRead read : VectoredRead.plan(ranges, allocate)) {
      // Here, as Hadoop credits a task with what its own thread has counted.
      count(read.bytesBefore(in.length()));
      try {
        readers.execute(() -> read.run(in, release));
      } catch (RejectedExecutionException e) {
        read.fail(new IOException("The file system is closed.", e), release);
      }
    }
  }

  @Override
  public void seek(long target) throws IOException {
    checkOpen();
    if (target < 0) {
      throw new EOFException(FSExceptionMessages.NEGATIVE_SEEK);
    }
    if (target > in.length()) {
      throw new EOFException(FSExceptionMessages.CANNOT_SEEK_PAST_EOF);
    }
    Errors.changing(() -> in.seek(target));
    seeks.incrementAndGet();
  }

  @Override
  public long skip(long count) throws IOException {
    return Errors.finding(() -> in.skip(count));
  }

  @Override
  public long getPos() {
    return in.position();
  }

  /** A read that fails has tried every replica already. */
  @Override
  public boolean seekToNewSource(long target) {
    return false;
  }

  /** As in HDFS, the rest of the file. */
  @Override
  public int available() throws IOException {
    checkOpen();
    return (int) Math.min(Integer.MAX_VALUE, in.length() - in.position());
  }

  @Override
  public void unbuffer() {
    in.unbuffer();
  }

  @Override
  public boolean hasCapability(String capability) {
    return CAPABILITIES.contains(capability.toLowerCase(Locale.ROOT));
  }

  @Override
  public IOStatistics getIOStatistics() {
    return IOStatisticsBinding.dynamicIOStatistics()
        .withAtomicLongCounter(StreamStatisticNames.STREAM_READ_BYTES, bytesRead)
        .withAtomicLongCounter(StreamStatisticNames.STREAM_READ_SEEK_OPERATIONS, seeks)
        .build();
  }

  @Override
  public void close() {
    closed = true;
    in.close();
  }

  private int counted(int result) {
    count(Math.max(0, result));
    return result;
  }

  private void count(long bytes) {
    bytesRead.addAndGet(bytes);
    statistics.incrementBytesRead(bytes);
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw new IOException(FSExceptionMessages.STREAM_IS_CLOSED);
    }
  }
}
