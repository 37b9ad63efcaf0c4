package io.ebbfs.testcluster.bench;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Counters that Linux keeps anyway, so that reading them slows nobody and needs no rights. */
final class Kernel {
  private static final double TICKS_PER_SECOND = 100;
  private static final int SECTOR_BYTES = 512;
  private static final Splitter FIELDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();

  private Kernel() {}

  /** Of all cores: user, nice, system, both kinds of interrupt, and what a hypervisor took. */
  static double busySeconds() throws IOException {
    return seconds(Files.readAllLines(Path.of("/proc/stat")).get(0), 1, 2, 3, 6, 7, 8);
  }

  /** Of the children of this process that have ended. */
  static double endedCommandsSeconds() throws IOException {
    String stat = Files.readString(Path.of("/proc/self/stat"));
    return seconds(stat.substring(stat.lastIndexOf(')') + 1), 13, 14);
  }

  private static double seconds(String line, int... positions) {
    List<String> fields = FIELDS.splitToList(line);
    long ticks = 0;
    for (int position : positions) {
      ticks += Long.parseLong(fields.get(position));
    }
    return ticks / TICKS_PER_SECOND;
  }

  static long diskFlushes() throws IOException {
    return ofAllDisks(15);
  }

  static long diskBytesWritten() throws IOException {
    return ofAllDisks(6) * SECTOR_BYTES;
  }

  /** Leaves out those that are built on others, which would count twice. */
  private static long ofAllDisks(int position) throws IOException {
    long sum = 0;
    for (Path disk : MoreFiles.listFiles(Path.of("/sys/block"))) {
      if (Files.exists(disk.resolve("device"))) {
        sum +=
            Long.parseLong(
                FIELDS.splitToList(Files.readString(disk.resolve("stat"))).get(position));
      }
    }
    return sum;
  }

  static long residentBytes(ProcessHandle process) throws IOException {
    for (String line : Files.readAllLines(Path.of("/proc/" + process.pid() + "/status"))) {
      if (line.startsWith("VmRSS:")) {
        return Long.parseLong(FIELDS.splitToList(line).get(1)) << 10;
      }
    }
    throw new IOException("Process " + process.pid() + " has ended.");
  }
}
