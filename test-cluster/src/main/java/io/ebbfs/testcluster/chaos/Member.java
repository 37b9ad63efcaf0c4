package io.ebbfs.testcluster.chaos;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One daemon of the cluster under test, through its deaths and restarts. Thread-safe. */
final class Member {
  /** Each is the subcommand that runs it. */
  enum Kind {
    NAMENODE("namenode"),
    ZKFC("zkfc"),
    JOURNALNODE("journalnode"),
    ZOOKEEPER("zookeeper"),
    DATANODE("datanode"),
    MIRROR_WORKER("mirror-worker");

    final String command;

    Kind(String command) {
      this.command = command;
    }

    boolean hasDisk() {
      return this != ZKFC && this != MIRROR_WORKER;
    }
  }

  final String name;
  final Kind kind;
  final String host;
  final HostAndPort http;
  final Path disk;
  final Path log;
  private final ProcessBuilder launcher;
  private @Nullable Process process;
  private boolean shouldRun;
  private boolean hasBeenStarved;

  Member(
      String name,
      Kind kind,
      String host,
      HostAndPort http,
      Path disk,
      Path log,
      ProcessBuilder launcher) {
    this.name = name;
    this.kind = kind;
    this.host = host;
    this.http = http;
    this.disk = disk;
    this.log = log;
    this.launcher =
        launcher
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
  }

  static Path dataOn(Path disk) {
    return disk.resolve("data");
  }

  synchronized void startIfDown() throws IOException {
    shouldRun = true;
    if (process == null || !process.isAlive()) {
      process = launcher.start();
      hasBeenStarved = isDiskFull();
    }
  }

  synchronized void kill() {
    shouldRun = false;
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  /** Kills it and deletes all that it has stored. */
  synchronized void wipe() throws IOException {
    kill();
    if (Files.exists(dataOn(disk))) {
      MoreFiles.deleteRecursively(dataOn(disk), ALLOW_INSECURE);
    }
  }

  /** STOP or CONT. */
  synchronized void signal(String name) throws IOException, InterruptedException {
    if (process != null && process.isAlive()) {
      new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid()).start().waitFor();
    }
  }

  /** As another program on its host would. */
  synchronized void fillDisk() {
    hasBeenStarved = true;
    try (OutputStream out = Files.newOutputStream(filler())) {
      for (byte[] page = new byte[1 << 20]; ; ) {
        out.write(page);
      }
    } catch (IOException full) {
      // That is the aim.
    }
  }

  synchronized void freeDisk() throws IOException {
    Files.delete(filler());
  }

  private boolean isDiskFull() {
    return Files.exists(filler());
  }

  private Path filler() {
    return disk.resolve("filler");
  }

  synchronized boolean hasExited() {
    return shouldRun && process != null && !process.isAlive();
  }

  /** Whether its disk has been full in its present run, which is a reason to exit. */
  synchronized boolean hasBeenStarved() {
    return hasBeenStarved;
  }

  synchronized ProcessHandle handle() {
    return requireNonNull(process).toHandle();
  }

  @Override
  public String toString() {
    return name;
  }
}
