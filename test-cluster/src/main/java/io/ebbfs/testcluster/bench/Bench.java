package io.ebbfs.testcluster.bench;

import io.ebbfs.testcluster.bench.report.Results;
import io.ebbfs.testcluster.bench.report.Side;
import io.ebbfs.testcluster.bench.report.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code bin/bench}. */
@Command(
    name = "bin/bench",
    subcommands = {EtaBenchmark.class, FailoverBenchmark.class, MirrorBenchmark.class},
    description = {
      "Measures Ebb at its defaults, tuned HDFS and a plain copy in turn, and holds Ebb to its"
          + " targets. See docs/performance.md.",
      "It needs 20 GB in TMPDIR, and 30 GB for growth. It exits with 1 if a trial fails, and not"
          + " for a missed target."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  bin/bench", "  bin/bench small.drain --only ebb --runs 1 --profile /tmp/profile"})
public final class Bench implements Callable<Integer> {
  @Parameters(
      paramLabel = "GROUP",
      description = {
        "small, large, io, meta, million, start or growth; by default all but growth.",
        "Or a part of one: small.drain, small.repair, large.drain, large.repair, io.stream,"
            + " io.pread, growth.drain, growth.files, growth.directory."
      })
  private List<String> groups = List.of("small", "large", "io", "meta", "million", "start");

  @Option(names = "--runs", paramLabel = "N", description = "Of each (default: ${DEFAULT-VALUE}).")
  private int runs = 3;

  @Option(
      names = "--only",
      paramLabel = "SIDE",
      split = ",",
      description = "ebb, hdfs or copy; several with commas between them.")
  private List<Side> sides = List.of(Side.values());

  @Option(names = "--tls", description = "Ebb uses TLS on every link. HDFS still does not.")
  private boolean tls;

  @Option(names = "--scale", paramLabel = "F", description = "Multiplies every size, as by 0.1.")
  private double scale = 1;

  @Option(
      names = "--profile",
      paramLabel = "DIR",
      description = "Leaves a flight recording there of each JVM in each measured phase.")
  private @Nullable Path profiles;

  @Option(
      names = "--profiler",
      paramLabel = "FILE",
      description = "libasyncProfiler.so, with which --profile leaves collapsed stacks instead.")
  private @Nullable Path agent;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "For results.txt, .json and .svg (default: test-cluster/target/bench).")
  private Path out = Checkout.HOME.resolve("test-cluster/target/bench");

  @Option(names = "--help", usageHelp = true, description = "Shows this help.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    require(runs >= 1, "--runs must be at least 1.");
    require(scale > 0 && scale <= 100, "--scale must be above 0, and at most 100.");
    List<Experiment> experiments = chosen();
    Files.createDirectories(out);
    Results results = new Results(conditions());
    Options options = new Options(runs, scale, tls, profiler());
    Schedule schedule = new Schedule(options, sides, results, out);
    Runtime.getRuntime().addShutdownHook(new Thread(schedule::abandon));
    List<String> failed = schedule.run(experiments);

    System.out.println("\n" + Tables.of(results) + "\nThe chart and the raw figures are in " + out);
    if (!failed.isEmpty()) {
      System.err.println("These trials failed, and are left out: " + String.join(", ", failed));
    }
    return failed.isEmpty() ? 0 : 1;
  }

  private @Nullable Profiler profiler() {
    require(agent == null || profiles != null, "--profiler needs --profile.");
    return profiles == null
        ? null
        : new Profiler(profiles.toAbsolutePath(), agent == null ? null : agent.toAbsolutePath());
  }

  private List<Experiment> chosen() {
    for (String group : groups) {
      require(
          Experiment.ALL.stream().anyMatch(each -> each.isIn(group)),
          "There is no group '" + group + "'.");
    }
    List<Experiment> named =
        Experiment.ALL.stream().filter(each -> groups.stream().anyMatch(each::isIn)).toList();
    require(
        named.stream().flatMap(each -> each.sides().stream()).anyMatch(sides::contains),
        "--only leaves nothing of these groups to measure.");
    List<Experiment> chosen = new ArrayList<>();
    for (Experiment each : named) {
      each.tenth()
          .filter(it -> !named.contains(it))
          .map(Experiment::forEbbAlone)
          .ifPresent(chosen::add);
      chosen.add(each);
    }
    return chosen;
  }

  private void require(boolean condition, String complaint) {
    if (!condition) {
      throw new CommandLine.ParameterException(new CommandLine(this), complaint);
    }
  }

  private String conditions() {
    String jvmOptions = System.getenv("EBB_CLUSTER_OPTS");
    return String.format(
            Locale.ROOT,
            "%d %s cores, Java %s",
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("os.arch"),
            System.getProperty("java.version"))
        + (tls ? "; Ebb with TLS" : "")
        + (profiles == null ? "" : "; slowed by the profiler")
        + (jvmOptions == null ? "" : "; Ebb with " + jvmOptions)
        + (scale == 1
            ? ""
            : "; at " + scale + " of the sizes named, which the targets are not for");
  }
}
