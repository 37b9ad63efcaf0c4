package io.ebbfs.datanode.store;

import static io.ebbfs.common.Checksums.CHUNK_BYTES;

import com.google.common.base.Throwables;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/**
 * Writes a copy's data past the page cache, where it would push out what clients read, and cost
 * more CPU than all the rest of the copy. The disk takes one buffer while the other is filled.
 */
final class UncachedWriter {
  static final int BUFFER_BYTES = 1 << 20;

  private final ReplicaFile file;
  private final Executor writers;
  private final ByteBuf memory =
      PooledByteBufAllocator.DEFAULT.directBuffer(2 * BUFFER_BYTES + CHUNK_BYTES);
  private ByteBuffer filling;
  private ByteBuffer spare;
  private long offset;

  /** The write of {@link #spare}. */
  private CompletableFuture<?> writing = CompletableFuture.allOf();

  UncachedWriter(ReplicaFile file, Executor writers) {
    this.file = file;
    this.writers = writers;
    ByteBuffer aligned = memory.nioBuffer(0, memory.capacity()).alignedSlice(CHUNK_BYTES);
    this.filling = aligned.slice(0, BUFFER_BYTES);
    this.spare = aligned.slice(BUFFER_BYTES, BUFFER_BYTES);
  }

  /** Waits while the disk is a whole buffer behind. It may throw an earlier write's failure. */
  void append(ByteBuffer data) throws IOException {
    for (int at = data.position(); at < data.limit(); ) {
      if (!filling.hasRemaining()) {
        swap();
      }
      int bytes = Math.min(filling.remaining(), data.limit() - at);
      filling.put(data.slice(at, bytes));
      at += bytes;
    }
  }

  private void swap() throws IOException {
    try {
      writing.join();
    } catch (CompletionException e) {
      Throwables.throwIfInstanceOf(Throwables.getRootCause(e), IOException.class);
      throw e;
    }
    ByteBuffer full = filling.flip();
    long at = offset;
    writing = write(at, full).toCompletableFuture();
    offset += BUFFER_BYTES;
    filling = spare.clear();
    spare = full;
  }

  private CompletionStage<?> write(long at, ByteBuffer bytes) {
    return Workers.call(
        writers,
        () -> {
          file.writeUncached(at, bytes);
          return true;
        });
  }

  /** Writes the rest, and frees the buffers. */
  CompletionStage<?> finish() {
    return writing
        .thenCompose(written -> write(offset, filling.flip()))
        .whenComplete((written, failure) -> memory.release());
  }

  /** Frees the buffers. Completes, without fail, once the file is no longer written to. */
  CompletionStage<?> abort() {
    return writing.handle((written, failure) -> memory.release());
  }
}
