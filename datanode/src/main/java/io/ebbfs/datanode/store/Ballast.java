package io.ebbfs.datanode.store;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that is given up when something else fills the disk. Deleting a replica takes a write to
 * the index, so without it a full disk could never be emptied.
 */
final class Ballast {
  private static final Logger LOG = LoggerFactory.getLogger(Ballast.class);

  /** RocksDB goes on after a lack of space only when it could flush a whole write buffer. */
  static final int BYTES = 2 * ReplicaIndex.WRITE_BUFFER_BYTES;

  private final Path root;
  private final Path file;

  Ballast(Path root) {
    this.root = root;
    this.file = root.resolve("ballast");
  }

  void dropIfFull() throws IOException {
    if (root.toFile().getUsableSpace() <= BYTES / 2 && Files.deleteIfExists(file)) {
      LOG.warn("The disk of {} is full; it serves reads and deletes until space is freed", root);
    }
  }

  void restoreIfRoom() throws IOException {
    if (file.toFile().length() < BYTES && root.toFile().getUsableSpace() >= 2L * BYTES) {
      // Zeros would take no space on a file system that compresses.
      byte[] noise = new byte[BYTES / 32];
      new SplittableRandom().nextBytes(noise);
      try (OutputStream out = Files.newOutputStream(file)) {
        for (int written = 0; written < BYTES; written += noise.length) {
          out.write(noise);
        }
      }
    }
  }
}
