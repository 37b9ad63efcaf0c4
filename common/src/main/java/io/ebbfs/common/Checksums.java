package io.ebbfs.common;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * One big-endian CRC32C for each chunk of a block. The writing client computes them, and they are
 * stored and passed on unchanged until a reader checks them. No method moves a buffer's position.
 */
public final class Checksums {
  public static final int CHUNK_BYTES = 4096;
  public static final int CHECKSUM_BYTES = Integer.BYTES;

  /** Castagnoli's, with the lowest power in the highest bit, as in a checksum. */
  private static final int POLYNOMIAL = 0x82f63b78;

  private static final int X_TO_THE_8 = 1 << 23;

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

  /** The CRC32C of all that is left in a stream, which does not depend on chunks or blocks. */
  public static int of(InputStream in) throws IOException {
    CRC32C crc = new CRC32C();
    in.transferTo(new CheckedOutputStream(OutputStream.nullOutputStream(), crc));
    return (int) crc.getValue();
  }

  /** The CRC32C of two runs of bytes in a row, from that of each. */
  public static int join(int first, int second, long secondBytes) {
    // Each byte that follows multiplies the first run's remainder by x to the 8.
    int shifted = first;
    int factor = X_TO_THE_8;
    for (long bytes = secondBytes; bytes > 0; bytes >>= 1) {
      if ((bytes & 1) != 0) {
        shifted = multiply(shifted, factor);
      }
      factor = multiply(factor, factor);
    }
    return shifted ^ second;
  }

  private static int multiply(int a, int b) {
    int product = 0;
    int term = b;
    for (int powers = a; powers != 0; powers <<= 1) {
      if (powers < 0) {
        product ^= term;
      }
      term = (term >>> 1) ^ ((term & 1) == 0 ? 0 : POLYNOMIAL);
    }
    return product;
  }
}
