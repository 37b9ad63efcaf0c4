package io.ebbfs.testcluster.bench;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The JVMs of an HDFS cluster. Like Ebb's, they start from an archive of the classes that they
 * load, which a rehearsal has left.
 */
final class HdfsProcesses implements Closeable {
  private static final String SERVER = "org.apache.hadoop.hdfs.server.";

  /** The first process of each program is the one whose classes are archived. */
  private enum Program {
    NAMENODE(SERVER + "namenode.NameNode", Contender.NAMENODE),
    DATANODE(SERVER + "datanode.DataNode", "dn1"),
    SHELL("org.apache.hadoop.fs.FsShell", "shell");

    private final String main;
    private final String archived;

    Program(String main, String archived) {
      this.main = main;
      this.archived = archived;
    }

    Path archive() {
      return Checkout.HDFS.resolve(archived + "-" + Runtime.version() + ".jsa");
    }
  }

  private final Path dir;
  private final HdfsTuning tuning;
  private final boolean rehearsal;
  private final Map<String, Process> running = new ConcurrentSkipListMap<>();

  HdfsProcesses(Path dir, HdfsTuning tuning, boolean rehearsal) {
    this.dir = dir;
    this.tuning = tuning;
    this.rehearsal = rehearsal;
  }

  static boolean haveArchives() {
    return List.of(Program.values()).stream().allMatch(each -> Files.exists(each.archive()));
  }

  void format() throws IOException, InterruptedException {
    List<String> flags = HdfsTuning.START.jvmFlags();
    Commands.run(command(Program.NAMENODE, "format", flags, List.of("-format", "-nonInteractive")));
  }

  void launchNamenode() throws IOException {
    // A heap that need not grow spares it full collections.
    String heap = tuning == HdfsTuning.NAMESPACE ? "-Xms2g" : "-Xms512m";
    launch(Program.NAMENODE, Contender.NAMENODE, List.of(heap, "-Xmx4g"), List.of());
  }

  void launchDatanode(String name, List<String> arguments) throws IOException {
    launch(Program.DATANODE, name, List.of("-Xmx1g"), arguments);
  }

  private void launch(Program program, String name, List<String> heap, List<String> arguments)
      throws IOException {
    List<String> flags = new ArrayList<>(tuning.jvmFlags());
    flags.addAll(heap);
    running.put(
        name,
        command(program, name, flags, arguments)
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(dir.resolve(name + ".log").toFile()))
            .start());
  }

  String runShell(String... arguments) throws IOException, InterruptedException {
    List<String> flags = List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
    return Commands.run(command(Program.SHELL, "shell", flags, List.of(arguments)));
  }

  private ProcessBuilder command(
      Program program, String name, List<String> jvmFlags, List<String> arguments)
      throws IOException {
    List<String> flags = new ArrayList<>(jvmFlags);
    if (!rehearsal) {
      flags.add("-XX:SharedArchiveFile=" + program.archive());
    } else if (name.equals(program.archived)) {
      flags.add("-XX:ArchiveClassesAtExit=" + dir.resolve(name + ".jsa"));
    }
    // An archive allows a directory on the class path only after the jars.
    List<Path> classPath = List.of(Checkout.HADOOP_SERVER_JARS, dir.resolve("conf"));
    return Commands.java(dir, flags, classPath, program.main, arguments);
  }

  /** Ends a rehearsal in which each program has run. */
  void keepArchives() throws IOException {
    stop(Program.DATANODE.archived);
    stop(Program.NAMENODE.archived);
    for (Program program : Program.values()) {
      Files.move(dir.resolve(program.archived + ".jsa"), program.archive(), REPLACE_EXISTING);
    }
  }

  Map<String, ProcessHandle> handles() {
    return new LinkedHashMap<>(Maps.transformValues(running, Process::toHandle));
  }

  void requireAlive() throws IOException {
    for (Map.Entry<String, Process> each : running.entrySet()) {
      if (!each.getValue().isAlive()) {
        throw new IOException(
            "An HDFS daemon exited:\n" + Files.readString(dir.resolve(each.getKey() + ".log")));
      }
    }
  }

  void stop(String name) {
    Process process = requireNonNull(running.get(name));
    process.destroy();
    process.onExit().join();
    running.remove(name);
  }

  void kill(String name) {
    requireNonNull(running.remove(name)).destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    running.keySet().forEach(this::kill);
  }
}
