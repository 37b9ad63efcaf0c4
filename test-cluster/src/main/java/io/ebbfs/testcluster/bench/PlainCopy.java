package io.ebbfs.testcluster.bench;

import io.ebbfs.testcluster.bench.driver.Noise;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The reference for a drain: one node's block and checksum files through two cp, then sync. */
final class PlainCopy {
  private static final int COPIERS = 2;

  // HDFS keeps 4 bytes for each 512 of a block, in a file of their own with a header.
  private static final int BYTES_PER_CHECKSUM_BYTE = 128;
  private static final int CHECKSUM_HEADER_BYTES = 7;

  private final Path dir;
  private final List<List<String>> shares = new ArrayList<>();

  /** Lays the files out, which leaves them in the page cache as a load does. */
  PlainCopy(Path dir, int blocks, long blockBytes) throws IOException {
    this.dir = dir;
    for (int copier = 0; copier < COPIERS; copier++) {
      List<String> share = new ArrayList<>();
      for (int block = copier; block < blocks; block += COPIERS) {
        long checksumBytes = CHECKSUM_HEADER_BYTES + blockBytes / BYTES_PER_CHECKSUM_BYTE;
        share.add(lay("blk_" + block, block, blockBytes));
        share.add(lay("blk_" + block + ".meta", block, checksumBytes));
      }
      shares.add(share);
      Files.write(dir.resolve("list" + copier), share);
      Files.createDirectory(dir.resolve("to" + copier));
    }
  }

  private String lay(String name, int block, long length) throws IOException {
    try (OutputStream out = Files.newOutputStream(dir.resolve(name))) {
      Noise.write(block, length, out);
    }
    return name;
  }

  void run() throws IOException, InterruptedException {
    List<Process> copiers = new ArrayList<>();
    for (int copier = 0; copier < COPIERS; copier++) {
      copiers.add(
          new ProcessBuilder(
                  "xargs",
                  "-r",
                  "-a",
                  "list" + copier,
                  "cp",
                  "--reflink=never",
                  "-t",
                  "to" + copier)
              .directory(dir.toFile())
              .inheritIO()
              .start());
    }
    for (Process copier : copiers) {
      if (copier.waitFor() != 0) {
        throw new IOException("cp failed.");
      }
    }
    Commands.sync();
  }

  void verify() throws IOException {
    for (int copier = 0; copier < COPIERS; copier++) {
      for (String name : shares.get(copier)) {
        if (Files.mismatch(dir.resolve(name), dir.resolve("to" + copier).resolve(name)) >= 0) {
          throw new IOException("The copy of " + name + " differs.");
        }
      }
    }
  }
}
