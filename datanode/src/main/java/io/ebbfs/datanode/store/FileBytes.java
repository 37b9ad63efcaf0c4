package io.ebbfs.datanode.store;

import java.io.IOException;
import java.nio.ByteBuffer;

/** A way to read a file. */
@FunctionalInterface
interface FileBytes {
  /** Fills {@code into}, or fails. */
  void readFully(long position, ByteBuffer into) throws IOException;

  default ByteBuffer readFully(long position, int bytes) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(bytes);
    readFully(position, buffer);
    return buffer.flip();
  }
}
