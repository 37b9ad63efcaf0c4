package io.ebbfs.testcluster.bench.driver;

import static io.ebbfs.testcluster.bench.driver.Layout.FILES_PER_DIRECTORY;

import java.io.IOException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;

/** Work for the namenode alone. Every answer is checked. */
final class Metadata {
  private static final int THREADS = 16;
  private static final int FILLERS = 64;
  private static final Path WIDE = new Path("/wide");

  private final FileSystem fs;

  Metadata(FileSystem fs) {
    this.fs = fs;
  }

  /** Within a round, each operation works on what those before it have left. */
  void repeat(String operation, String round, int count) throws IOException, InterruptedException {
    Threads.forEach(
        THREADS,
        count,
        number -> {
          String parent = "/meta/" + round + "/" + number / FILES_PER_DIRECTORY;
          require(succeeds(operation, parent, number), operation + " in " + parent);
        });
  }

  private boolean succeeds(String operation, String parent, int number) throws IOException {
    String file = parent + "/f" + number;
    return switch (operation) {
      case "mkdir" -> fs.mkdirs(new Path(parent + "d/d" + number));
      case "create" -> {
        fs.create(new Path(file), true, 4096, Layout.REPLICATION, Layout.BLOCK_BYTES).close();
        yield true;
      }
      case "stat" -> fs.getFileStatus(new Path(file)).isFile();
      case "list" -> fs.listStatus(new Path(parent)).length == FILES_PER_DIRECTORY;
      case "rename" -> fs.rename(new Path(file), new Path(file + "r"));
      case "delete" -> fs.delete(new Path(file + "r"), false);
      default -> throw new IllegalArgumentException(operation);
    };
  }

  void fillWide(int entries) throws IOException, InterruptedException {
    Threads.forEach(
        FILLERS, entries, each -> require(fs.mkdirs(new Path(WIDE, "e" + each)), "mkdir"));
  }

  void listWide(int entries) throws IOException {
    int listed = 0;
    for (RemoteIterator<FileStatus> each = fs.listStatusIterator(WIDE);
        each.hasNext();
        each.next()) {
      listed++;
    }
    require(listed == entries, "listing " + WIDE);
  }

  void deleteWide() throws IOException {
    require(fs.delete(WIDE, true) && !fs.exists(WIDE), "deleting " + WIDE);
  }

  private static void require(boolean succeeded, String what) throws IOException {
    if (!succeeded) {
      throw new IOException("The wrong answer came to " + what + ".");
    }
  }
}
