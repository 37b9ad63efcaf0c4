package io.ebbfs.testcluster.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs other programs. */
public final class Commands {
  private Commands() {}

  /** Returns its output, if it succeeds. */
  public static String run(ProcessBuilder command) throws IOException, InterruptedException {
    Process process = command.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command.command() + " failed:\n" + output);
    }
    return output;
  }

  static void sync() throws IOException, InterruptedException {
    run(new ProcessBuilder("sync"));
  }

  public static String jcmd(ProcessHandle jvm, String... words)
      throws IOException, InterruptedException {
    ProcessBuilder jcmd =
        new ProcessBuilder(jdk("jcmd"), "-J-XX:TieredStopAtLevel=1", String.valueOf(jvm.pid()));
    jcmd.command().addAll(List.of(words));
    return run(jcmd);
  }

  /** A JVM that works in {@code dir}, asks DNS for nothing, and knows of no other cluster. */
  static ProcessBuilder java(
      Path dir, List<String> flags, List<Path> classPath, String main, List<String> arguments)
      throws IOException {
    Path hosts = dir.resolve("hosts");
    if (Files.notExists(hosts)) {
      String machine = Files.readString(Path.of("/proc/sys/kernel/hostname"));
      Files.writeString(hosts, "127.0.0.1 localhost " + machine);
    }
    List<String> command = new ArrayList<>(List.of(jdk("java"), "-Djava.io.tmpdir=" + dir));
    command.addAll(List.of("-Djdk.net.hosts.file=" + hosts, "-Djava.net.preferIPv4Stack=true"));
    command.add("-XX:-UsePerfData");
    command.addAll(flags);
    command.add("-cp");
    command.add(classPath.stream().map(Path::toString).collect(joining(File.pathSeparator)));
    command.add(main);
    command.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(command).directory(dir.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(EBB|HADOOP)_.*"));
    return builder;
  }

  public static String jdk(String tool) {
    return Path.of(System.getProperty("java.home"), "bin", tool).toString();
  }
}
