package io.ebbfs.datanode.files;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file of a {@link FileLayer}. One thread may sync it while another writes. */
public interface WritableFile extends Closeable {
  /** Writes all that remains of {@code bytes}, without moving its position. */
  void write(long position, ByteBuffer bytes) throws IOException;

  void truncate(long size) throws IOException;

  void sync() throws IOException;
}
