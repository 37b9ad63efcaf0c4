package io.ebbfs.datanode.files;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file of a {@link FileLayer}. One thread may sync it while another writes. */
public interface WritableFile extends Closeable {
  /** Writes all that remains of {@code bytes}, without moving its position. */
  void write(long position, ByteBuffer bytes) throws IOException;

  /**
   * As {@link #write}, past the page cache, of whole pages from a direct buffer that starts at one.
   * Returns false, with nothing written, where the file system has no such writes. The file must
   * still have the name under which it was opened.
   */
  default boolean writeUncached(long position, ByteBuffer bytes) throws IOException {
    return false;
  }

  void truncate(long size) throws IOException;

  void sync() throws IOException;
}
