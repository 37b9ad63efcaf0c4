package io.ebbfs.testcluster.bench;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Random;

/** Files of one block each, of bytes that do not compress and can be checked. */
enum Workload {
  SMALL("10,000 files of 64 KiB", 10_000, 64 << 10, 16),
  LARGE("4 GiB in 128 MiB blocks", 32, 128 << 20, 2);

  private static final int PIECE = 1 << 20;
  private static final int FILES_PER_DIRECTORY = 100;
  private static final byte[] NOISE = new byte[2 * PIECE];

  static {
    new Random(1).nextBytes(NOISE);
  }

  final String title;
  final int files;
  final int fileBytes;
  private final int threads;

  Workload(String title, int files, int fileBytes, int threads) {
    this.title = title;
    this.files = files;
    this.fileBytes = fileBytes;
    this.threads = threads;
  }

  void load(Contender cluster) throws IOException, InterruptedException {
    Threads.forEach(
        threads,
        files,
        file -> {
          try (OutputStream out = cluster.create(pathOf(file))) {
            for (int at = 0; at < fileBytes; at += PIECE) {
              out.write(NOISE, noiseAt(file, at), Math.min(PIECE, fileBytes - at));
            }
          }
        });
  }

  void verify(Contender cluster) throws IOException, InterruptedException {
    Threads.forEach(
        threads,
        files,
        file -> {
          byte[] piece = new byte[Math.min(PIECE, fileBytes)];
          try (InputStream in = cluster.open(pathOf(file))) {
            boolean same = true;
            for (int at = 0; same && at < fileBytes; at += PIECE) {
              int from = noiseAt(file, at);
              int read = in.readNBytes(piece, 0, piece.length);
              same = Arrays.equals(piece, 0, read, NOISE, from, from + piece.length);
            }
            if (!same || in.read() >= 0) {
              throw new IOException(pathOf(file) + " did not come back as it was written.");
            }
          }
        });
  }

  private static String pathOf(int file) {
    return "/load/" + file / FILES_PER_DIRECTORY + "/f" + file;
  }

  /** Each piece of each file is its own window into the noise, so misplaced bytes are noticed. */
  private static int noiseAt(int file, int offset) {
    return Math.floorMod(file * 104_729 + offset / PIECE * 7919, PIECE);
  }
}
