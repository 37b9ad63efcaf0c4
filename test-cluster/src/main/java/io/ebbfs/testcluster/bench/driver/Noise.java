package io.ebbfs.testcluster.bench.driver;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Random;

/** The contents of numbered files: bytes that cost nothing to make, and do not compress. */
public final class Noise {
  static final int PIECE = 1 << 20;

  private static final byte[] BYTES = new byte[2 * PIECE];

  static {
    new Random(1).nextBytes(BYTES);
  }

  private Noise() {}

  public static void write(int file, long length, OutputStream out) throws IOException {
    for (long at = 0; at < length; at += PIECE) {
      out.write(BYTES, indexOf(file, at), (int) Math.min(PIECE, length - at));
    }
  }

  /** Reads the stream to its end. */
  static void check(int file, long length, InputStream in) throws IOException {
    byte[] piece = new byte[(int) Math.min(PIECE, length)];
    for (long at = 0; at < length; at += PIECE) {
      int wanted = (int) Math.min(PIECE, length - at);
      if (in.readNBytes(piece, 0, wanted) < wanted) {
        throw new IOException("File " + file + " is shorter than it was written.");
      }
      check(file, at, piece, wanted);
    }
    if (in.read() >= 0) {
      throw new IOException("File " + file + " is longer than it was written.");
    }
  }

  /** The bytes must lie within one piece. */
  static void check(int file, long offset, byte[] bytes, int length) throws IOException {
    int from = indexOf(file, offset);
    int wrong = Arrays.mismatch(bytes, 0, length, BYTES, from, from + length);
    if (wrong >= 0) {
      throw new IOException("File " + file + " has a wrong byte at " + (offset + wrong) + ".");
    }
  }

  /** Each piece of each file is its own window into the noise, so misplaced bytes are noticed. */
  private static int indexOf(int file, long offset) {
    return Math.floorMod(file * 104_729L + offset / PIECE * 7919, PIECE) + (int) (offset % PIECE);
  }
}
