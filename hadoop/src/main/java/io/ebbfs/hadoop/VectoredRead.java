package io.ebbfs.hadoop;

import io.ebbfs.client.EbbInputStream;
import io.ebbfs.common.EbbException;
import java.io.EOFException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.FSExceptionMessages;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.VectoredReadUtils;

/** Ranges that lie close together, read by one request straight into their own buffers. */
final class VectoredRead {
  /** Reading this much costs about as much as another request. */
  static final int MAX_GAP_BYTES = 64 << 10;

  /** Past this, reading in parallel gains more than sharing a request. */
  static final int MAX_SPAN_BYTES = 4 << 20;

  private record Part(
      long offset, int length, ByteBuffer buffer, CompletableFuture<ByteBuffer> data) {
    long end() {
      return offset + length;
    }
  }

  private final List<Part> parts = new ArrayList<>();

  private VectoredRead() {}

  /** Checks the ranges, and gives each its buffer and its future. */
  static List<VectoredRead> plan(List<? extends FileRange> ranges, IntFunction<ByteBuffer> allocate)
      throws EOFException {
    List<VectoredRead> reads = new ArrayList<>();
    for (FileRange range : VectoredReadUtils.validateAndSortRanges(ranges, Optional.empty())) {
      int length = range.getLength();
      Part part =
          new Part(range.getOffset(), length, allocate.apply(length), new CompletableFuture<>());
      range.setData(part.data());
      if (reads.isEmpty() || !reads.get(reads.size() - 1).isNear(part)) {
        reads.add(new VectoredRead());
      }
      reads.get(reads.size() - 1).parts.add(part);
    }
    return reads;
  }

  private boolean isNear(Part next) {
    return next.offset() - parts.get(parts.size() - 1).end() <= MAX_GAP_BYTES
        && next.end() - parts.get(0).offset() <= MAX_SPAN_BYTES;
  }

  /** How many of the bytes that were asked for a file of this length has. */
  long bytesBefore(long fileLength) {
    return parts.stream().filter(part -> part.end() <= fileLength).mapToLong(Part::length).sum();
  }

  void run(EbbInputStream in, Consumer<ByteBuffer> release) {
    try {
      in.read(parts.get(0).offset(), targets());
    } catch (EbbException e) {
      fail(Errors.of(e), release);
      return;
    } catch (RuntimeException | Error e) {
      fail(e, release);
      return;
    }
    for (Part part : parts) {
      if (part.end() <= in.length()) {
        part.data().complete(part.buffer().limit(part.buffer().position() + part.length()));
      } else {
        part.data().completeExceptionally(new EOFException(FSExceptionMessages.EOF_IN_READ_FULLY));
        release.accept(part.buffer());
      }
    }
  }

  /** The parts' buffers, with a scratch one for each gap. */
  private ByteBuffer[] targets() {
    List<ByteBuffer> targets = new ArrayList<>();
    byte[] scratch = new byte[parts.size() > 1 ? MAX_GAP_BYTES : 0];
    long reached = parts.get(0).offset();
    for (Part part : parts) {
      targets.add(ByteBuffer.wrap(scratch, 0, (int) (part.offset() - reached)));
      targets.add(part.buffer().slice(part.buffer().position(), part.length()));
      reached = part.end();
    }
    return targets.toArray(ByteBuffer[]::new);
  }

  void fail(Throwable cause, Consumer<ByteBuffer> release) {
    parts.forEach(part -> part.data().completeExceptionally(cause));
    parts.forEach(part -> release.accept(part.buffer()));
  }
}
