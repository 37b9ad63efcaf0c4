package io.ebbfs.testcluster.bench.driver;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Numbered files of one length, and the ways in which they are written and read. */
final class DataSet {
  private static final int PAGE = 4096;

  private final FileSystem fs;
  private final int files;
  private final long fileBytes;
  private final int threads;
  private final int bufferBytes;

  DataSet(FileSystem fs, int files, long fileBytes, int threads) {
    this.fs = fs;
    this.files = files;
    this.fileBytes = fileBytes;
    this.threads = threads;
    this.bufferBytes = fs.getConf().getInt("io.file.buffer.size", PAGE);
  }

  private static Path pathOf(int file) {
    return new Path(Layout.nameOf(file));
  }

  void write(int from, int to) throws IOException, InterruptedException {
    Threads.forEach(
        threads,
        to - from,
        each -> {
          try (OutputStream out =
              fs.create(
                  pathOf(from + each), true, bufferBytes, Layout.REPLICATION, Layout.BLOCK_BYTES)) {
            Noise.write(from + each, fileBytes, out);
          }
        });
  }

  void verify() throws IOException, InterruptedException {
    Threads.forEach(threads, files, this::verify);
  }

  private void verify(int file) throws IOException {
    try (InputStream in = fs.open(pathOf(file), bufferBytes)) {
      Noise.check(file, fileBytes, in);
    }
  }

  /** Reads every file. Comparing the bytes too would take a good part of the time. */
  void scan() throws IOException {
    byte[] piece = new byte[Noise.PIECE];
    for (int file = 0; file < files; file++) {
      long length = 0;
      try (InputStream in = fs.open(pathOf(file), bufferBytes)) {
        for (int read = in.read(piece); read >= 0; read = in.read(piece)) {
          length += read;
        }
      }
      if (length != fileBytes) {
        throw new IOException("File " + file + " has " + length + " bytes, not " + fileBytes + ".");
      }
    }
  }

  /** Opens a random file, and reads it all. */
  Threads.Task wholeReads() {
    return unused -> verify(ThreadLocalRandom.current().nextInt(files));
  }

  /** Reads a random page of a random file. They all stay open for as long as the JVM runs. */
  Threads.Task pageReads() throws IOException {
    List<FSDataInputStream> open = new ArrayList<>();
    for (int file = 0; file < files; file++) {
      open.add(fs.open(pathOf(file), bufferBytes));
    }
    return unused -> {
      int file = ThreadLocalRandom.current().nextInt(files);
      long offset = ThreadLocalRandom.current().nextLong(fileBytes / PAGE) * PAGE;
      byte[] page = new byte[PAGE];
      open.get(file).readFully(offset, page);
      Noise.check(file, offset, page, PAGE);
    };
  }

  /** In turn: a file's status, the locations of its blocks, and a change to its times. */
  Threads.Task namenodeCalls() {
    return number -> {
      Path file = pathOf(ThreadLocalRandom.current().nextInt(files));
      switch (number % 3) {
        case 0 -> fs.getFileStatus(file);
        case 1 -> fs.getFileBlockLocations(file, 0, fileBytes);
        default -> fs.setTimes(file, number, -1);
      }
    };
  }
}
