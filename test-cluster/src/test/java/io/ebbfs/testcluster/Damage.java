package io.ebbfs.testcluster;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** Harm that a disk might do. */
final class Damage {
  private Damage() {}

  static void flipByte(Path path, long position) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.seek(position);
      int value = file.read();
      file.seek(position);
      file.write(~value);
    }
  }
}
