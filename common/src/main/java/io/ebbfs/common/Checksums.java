package io.ebbfs.common;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * One big-endian CRC32C for each chunk of a block. The writing client computes them, and they are
 * stored and passed on unchanged until a reader checks them. No method moves a buffer's position.
 */
public final class Checksums {
  public static final int CHUNK_BYTES = 4096;
  public static final int CHECKSUM_BYTES = Integer.BYTES;

  private Checksums() {}

  /** The size of the checksums of {@code dataBytes} that start on a chunk boundary. */
  public static int sizeFor(long dataBytes) {
    return Math.toIntExact((dataBytes + CHUNK_BYTES - 1) / CHUNK_BYTES * CHECKSUM_BYTES);
  }

  /** The start of the chunk that holds {@code offset}. */
  public static long chunkStart(long offset) {
    return offset - offset % CHUNK_BYTES;
  }

  public static ByteBuffer compute(ByteBuffer data) {
    ByteBuffer checksums = ByteBuffer.allocate(sizeFor(data.remaining()));
    ByteBuffer chunk = data.duplicate();
    // CRC32C itself would copy each chunk of such a buffer into a new array.
    byte[] copy = data.hasArray() || data.isDirect() ? null : new byte[CHUNK_BYTES];
    CRC32C crc = new CRC32C();
    while (chunk.position() < data.limit()) {
      int bytes = Math.min(CHUNK_BYTES, data.limit() - chunk.position());
      chunk.limit(chunk.position() + bytes);
      crc.reset();
      if (copy == null) {
        crc.update(chunk);
      } else {
        chunk.get(copy, 0, bytes);
        crc.update(copy, 0, bytes);
      }
      checksums.putInt((int) crc.getValue());
    }
    return checksums.flip();
  }

  public static boolean match(ByteBuffer data, ByteBuffer checksums) {
    return compute(data).equals(checksums);
  }
}
