package io.ebbfs.datanode.store;

import static java.nio.file.StandardOpenOption.READ;

import com.sun.nio.file.ExtendedOpenOption;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/**
 * Reads a file past the page cache. That takes whole, aligned blocks, so they go through a window,
 * which also makes one read of a small replica's header, checksums and data.
 */
final class DeviceBytes implements FileBytes, Closeable {
  private static final int WINDOW_BYTES = 1 << 20;

  private final FileChannel file;
  private final int blockBytes;
  private final long end;
  private final ByteBuf memory;
  private final ByteBuffer window;
  private long windowAt;

  /** Nothing past the block that holds the byte before {@code end} can be read. */
  DeviceBytes(Path path, int blockBytes, long end) throws IOException {
    this.blockBytes = blockBytes;
    this.end = blockStart(end + blockBytes - 1);
    this.file = open(path);
    int bytes = WINDOW_BYTES + 2 * blockBytes;
    this.memory = PooledByteBufAllocator.DEFAULT.directBuffer(bytes);
    this.window = memory.nioBuffer(0, bytes).alignedSlice(blockBytes).limit(0);
  }

  private static FileChannel open(Path path) throws IOException {
    try {
      return FileChannel.open(path, READ, ExtendedOpenOption.DIRECT);
    } catch (FileSystemException e) {
      // Some file systems have no direct reads. Any other cause comes up again.
      return FileChannel.open(path);
    }
  }

  @Override
  public void readFully(long position, ByteBuffer into) throws IOException {
    for (long at = position; into.hasRemaining(); ) {
      if (at < windowAt || at >= windowAt + window.limit()) {
        moveWindowTo(at);
      }
      int from = (int) (at - windowAt);
      int bytes = Math.min(into.remaining(), window.limit() - from);
      into.put(window.slice(from, bytes));
      at += bytes;
    }
  }

  private void moveWindowTo(long position) throws IOException {
    windowAt = blockStart(position);
    file.read(window.clear().limit((int) Math.min(window.capacity(), end - windowAt)), windowAt);
    if (windowAt + window.flip().limit() <= position) {
      throw ReplicaReader.truncated();
    }
  }

  private long blockStart(long position) {
    return position - position % blockBytes;
  }

  @Override
  public void close() throws IOException {
    memory.release();
    file.close();
  }
}
