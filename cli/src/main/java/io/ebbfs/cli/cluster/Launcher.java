package io.ebbfs.cli.cluster;

import static io.ebbfs.proto.Access.Role.MIRROR_WORKER;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.ebbfs.cli.shell.Invocation;
import io.ebbfs.common.config.Settings;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Starts daemons, each in a session of its own, where no terminal's signals reach it. */
final class Launcher {
  /** Replaces {@link #optionsOf}. */
  private static final String OPTIONS_VARIABLE = "EBB_CLUSTER_OPTS";

  /**
   * For many JVMs that share a few cores: a collector with no threads of its own, and no file in
   * /tmp for {@code kill -9} to leave behind.
   */
  private static final String JVM_OPTIONS =
      "-XX:+UseSerialGC -XX:-UsePerfData -XX:+ExitOnOutOfMemoryError";

  private final Invocation invocation;
  private final Map<String, String> overrides;

  /** The daemons run with {@code overrides}, which are not saved. */
  Launcher(Invocation invocation, Map<String, String> overrides) {
    this.invocation = invocation;
    this.overrides = overrides;
  }

  void launch(Member member) throws IOException {
    if (member.is(Role.ZKFC) || member.is(Role.MIRROR_WORKER)) {
      // It stores nothing, but scripts expect every member's directory to be there.
      Files.createDirectories(member.dataDir());
    }
    boolean formats = member.is(Role.NAMENODE) || member.is(Role.ZOOKEEPER);
    launch(member, formats ? List.of("-formatIfBlank") : List.of());
  }

  /** Runs the member's command with other flags than its usual ones. */
  Process launch(Member member, List<String> flags) throws IOException {
    Files.createDirectories(member.cluster().logs());
    ProcessBuilder builder =
        new ProcessBuilder(command(member, flags))
            .directory(member.cluster().root().toFile())
            .redirectInput(new File("/dev/null"))
            .redirectOutput(Redirect.appendTo(member.log().toFile()))
            .redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(invocation.environment());
    // As an argument it would bury the rest of the command in the output of ps.
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process process = builder.start();
    try {
      ProcessId.of(process.pid()).save(member.pidFile());
      return process;
    } catch (IOException e) {
      process.destroyForcibly();
      throw e;
    }
  }

  /**
   * Heaps start small. The optimising compiler would take a third of the cores for minutes if all
   * had it, and pays only in the namenode and the mirror worker, whose time goes to Java code and
   * not to the kernel.
   */
  private static String optionsOf(Role role) {
    return JVM_OPTIONS
        + switch (role) {
          case NAMENODE -> " -Xms192m";
          case MIRROR_WORKER -> " -Xms64m";
          case DATANODE -> " -Xms64m -XX:TieredStopAtLevel=1";
          case ZKFC, JOURNALNODE, ZOOKEEPER -> " -Xms24m -XX:TieredStopAtLevel=1";
        };
  }

  private List<String> command(Member member, List<String> flags) throws IOException {
    // A child of this process leads no group, so setsid becomes the JVM and the pid stays.
    List<String> command = new ArrayList<>(List.of("setsid"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
    String classArchive = System.getProperty("ebb.class-archive");
    if (classArchive != null) {
      command.addAll(List.of("-XX:SharedArchiveFile=" + classArchive, "-Xlog:cds*=off"));
    }
    Splitter.on(CharMatcher.whitespace())
        .omitEmptyStrings()
        .split(invocation.environment().getOrDefault(OPTIONS_VARIABLE, optionsOf(member.role())))
        .forEach(command::add);
    command.add("io.ebbfs.cli.Ebb");
    command.addAll(List.of(member.role().command(), "--conf", member.cluster().conf().toString()));
    command.addAll(flags);
    // Its stderr goes there too, for the last words of a daemon or a JVM that cannot start.
    command.addAll(List.of("-D", Settings.LOG_FILE.key() + "=" + member.log()));
    for (Map<String, String> settings : List.of(member.ownSettings(), overrides)) {
      settings.forEach((key, value) -> command.addAll(List.of("-D", key + "=" + value)));
    }
    return command;
  }
}
