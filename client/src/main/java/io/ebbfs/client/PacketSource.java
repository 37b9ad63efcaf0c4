package io.ebbfs.client;

import io.ebbfs.common.EbbException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A datanode's answer to one read, by whichever way it comes. Nothing in it has been checked. */
interface PacketSource {
  /** Whole chunks from {@code offset} in the block, which last until the source's next call. */
  record Chunks(long offset, ByteBuffer data, ByteBuffer checksums) {}

  /** Null if the datanode has ended its answer. */
  @Nullable Chunks next() throws EbbException;

  /** Call it once. Unless {@code readToEnd}, the datanode is told to stop. */
  void close(boolean readToEnd);
}
