package io.ebbfs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import io.ebbfs.cli.admin.DfsAdminCommand;
import io.ebbfs.cli.admin.FsckCommand;
import io.ebbfs.cli.balancer.BalancerCommand;
import io.ebbfs.cli.bucket.BucketCommand;
import io.ebbfs.cli.bucket.VersionCommand;
import io.ebbfs.cli.cluster.ClusterCommand;
import io.ebbfs.cli.console.ConsoleCommand;
import io.ebbfs.cli.credentials.CertCommand;
import io.ebbfs.cli.credentials.KeysCommand;
import io.ebbfs.cli.credentials.TokenCommand;
import io.ebbfs.cli.daemon.DataNodeCommand;
import io.ebbfs.cli.daemon.JournalNodeCommand;
import io.ebbfs.cli.daemon.MirrorWorkerCommand;
import io.ebbfs.cli.daemon.NameNodeCommand;
import io.ebbfs.cli.daemon.Supervision;
import io.ebbfs.cli.daemon.ZkfcCommand;
import io.ebbfs.cli.daemon.ZooKeeperCommand;
import io.ebbfs.cli.debug.DebugCommand;
import io.ebbfs.cli.demo.DemoCommand;
import io.ebbfs.cli.dfs.DfsCommand;
import io.ebbfs.cli.drain.DrainCommand;
import io.ebbfs.cli.events.EventsCommand;
import io.ebbfs.cli.haadmin.HaAdminCommand;
import io.ebbfs.cli.mirror.MirrorCommand;
import io.ebbfs.cli.node.NodeCommand;
import io.ebbfs.cli.pool.PolicyCommand;
import io.ebbfs.cli.pool.PoolCommand;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.CommonOptions;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Invocation;
import io.ebbfs.cli.shell.OutputException;
import io.ebbfs.cli.shell.UsageException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Parses a command line, runs the subcommand, and turns its outcome into an exit code. */
@Command(
    name = "ebb",
    description = "A distributed file system in which taking machines out is fast and safe.",
    synopsisSubcommandLabel = "COMMAND",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb demo                         see a datanode drained, from start to end",
      "  ebb cluster start                start a local cluster in .ebb",
      "  ebb dfs -put photos /photos      store a directory tree",
      "  ebb drain plan dn2               see what draining dn2 would take",
      "  ebb drain start dn2 --wait       drain it, and return when it can be removed",
      "  ebb node remove dn2              shut it down for good",
      "",
      "Every command takes --help. Exit codes: 0 done, 1 failed, 2 wrong usage."
    })
public final class Ebb {
  /** In the order of the help. Reading a command's annotations is slow, so only one is made. */
  private static final Map<String, Supplier<Object>> SUBCOMMANDS =
      ImmutableMap.<String, Supplier<Object>>builder()
          .put("demo", DemoCommand::new)
          .put("cluster", ClusterCommand::new)
          .put("dfs", DfsCommand::new)
          .put("dfsadmin", DfsAdminCommand::new)
          .put("haadmin", HaAdminCommand::new)
          .put("drain", DrainCommand::new)
          .put("node", NodeCommand::new)
          .put("pool", PoolCommand::new)
          .put("policy", PolicyCommand::new)
          .put("balancer", BalancerCommand::new)
          .put("bucket", BucketCommand::new)
          .put("version", VersionCommand::new)
          .put("mirror", MirrorCommand::new)
          .put("events", EventsCommand::new)
          .put("console", ConsoleCommand::new)
          .put("token", TokenCommand::new)
          .put("keys", KeysCommand::new)
          .put("cert", CertCommand::new)
          .put("fsck", FsckCommand::new)
          .put("debug", DebugCommand::new)
          .put("namenode", NameNodeCommand::new)
          .put("datanode", DataNodeCommand::new)
          .put("zkfc", ZkfcCommand::new)
          .put("journalnode", JournalNodeCommand::new)
          .put("zookeeper", ZooKeeperCommand::new)
          .put("mirror-worker", MirrorWorkerCommand::new)
          .put("completion", CompletionCommand::new)
          .buildOrThrow();

  private static final List<String> DAEMONS =
      List.of("namenode", "datanode", "zkfc", "journalnode", "zookeeper", "mirror-worker");

  @Mixin private CommonOptions options = new CommonOptions();

  @Option(
      names = {"--version", "-version"},
      description = "Shows Ebb's version.")
  private boolean version;

  private final Invocation invocation;
  private final Console console;

  private Ebb(Invocation invocation) {
    this.invocation = invocation;
    this.console = new Console(invocation);
  }

  public static void main(String[] arguments) {
    // BookKeeper brings Netty's epoll classes, and gRPC would spend time looking for their library.
    System.setProperty("io.netty.transport.noNative", "true");
    // Else a few buffers in an idle thread's cache keep whole chunks of the pools for good.
    System.setProperty("io.netty.allocator.cacheTrimIntervalMillis", "10000");
    if (arguments.length == 0 || !DAEMONS.contains(arguments[0])) {
      silenceLogs();
    }
    Invocation process =
        new Invocation(
            System.in,
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            System.getenv(),
            Path.of("").toAbsolutePath(),
            Path.of(System.getProperty("ebb.home", "")).toAbsolutePath(),
            Boolean.getBoolean("ebb.terminal"));
    System.exit(run(process, arguments));
  }

  /** Runs one command line and returns its exit code. */
  public static int run(Invocation invocation, String... arguments) {
    return new Ebb(invocation).execute(arguments).value();
  }

  static CommandLine everyCommand(Invocation invocation) {
    return new Ebb(invocation).parser(new String[0]);
  }

  /** Only daemons keep a log. Other commands speak through the console, and start sooner. */
  private static void silenceLogs() {
    System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
    System.setProperty("slf4j.internal.verbosity", "ERROR");
    LogManager.getLogManager().reset();
  }

  private ExitCode execute(String[] arguments) {
    try {
      ExitCode code = dispatch(arguments);
      console.flush();
      return code;
    } catch (ParameterException e) {
      console.error(Sentences.forMisuse(e));
      return ExitCode.USAGE;
    } catch (OutputException e) {
      if (!e.isClosedPipe()) {
        console.error(Objects.requireNonNull(e.getMessage()));
      }
      return ExitCode.FAILED;
    } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError e) {
      console.error(Sentences.forFailure(e));
      return Supervision.exitCode(invocation, e);
    }
  }

  private ExitCode dispatch(String[] arguments) throws IOException, InterruptedException {
    List<CommandLine> chain = parse(arguments);
    CommandLine command = chain.get(chain.size() - 1);
    if (chain.stream().anyMatch(CommandLine::isUsageHelpRequested)) {
      console.bytes().write(command.getUsageMessage(Ansi.OFF).getBytes(UTF_8));
      return ExitCode.DONE;
    }
    if (version) {
      console.print("Ebb " + Ebb.class.getPackage().getImplementationVersion());
      return ExitCode.DONE;
    }
    if (!(command.getCommand() instanceof Action action)) {
      command.getUsageMessage(Ansi.OFF).lines().forEach(console::note);
      return ExitCode.USAGE;
    }
    try {
      return action.run(new Context(invocation, console, options));
    } catch (UsageException e) {
      throw new ParameterException(command, e.getMessage(), e);
    }
  }

  /** Takes {@code help drain}, {@code drain help} and {@code drain -h} for {@code drain --help}. */
  private List<CommandLine> parse(String[] arguments) {
    List<String> words = new ArrayList<>(List.of(arguments));
    try {
      return parser(arguments).parseArgs(arguments).asCommandLineList();
    } catch (ParameterException e) {
      // These cannot be declared: -h is an option of 'dfs -ls', and a file may be called help.
      CommandSpec command = e.getCommandLine().getCommandSpec();
      String last = words.get(words.size() - 1);
      if (words.get(0).equals("help")) {
        words.remove(0);
      } else if (!words.contains("--")
          && ((last.equals("-h") && command.findOption("-h") == null)
              || (last.equals("help") && !command.subcommands().isEmpty()))) {
        words.remove(words.size() - 1);
      } else {
        throw e;
      }
    }
    words.add("--help");
    String[] forHelp = words.toArray(String[]::new);
    return parser(forHelp).parseArgs(forHelp).asCommandLineList();
  }

  private CommandLine parser(String[] arguments) {
    CommandLine root = new CommandLine(this);
    boolean named = arguments.length > 0 && SUBCOMMANDS.containsKey(arguments[0]);
    SUBCOMMANDS.forEach(
        (name, command) -> {
          if (!named || name.equals(arguments[0])) {
            root.addSubcommand(name, command.get());
          }
        });
    return root.setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true)
        .setCaseInsensitiveEnumValuesAllowed(true);
  }
}
