package io.ebbfs.testcluster.chaos;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.TreeMultiset;
import com.google.common.io.MoreFiles;
import io.ebbfs.cli.Ebb;
import io.ebbfs.cli.shell.OnExit;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.testcluster.bench.Commands;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of {@code bin/chaos}. */
@Command(
    name = "bin/chaos",
    description = {
      "Strikes a real cluster with seeded faults while clients work, and checks what they were"
          + " told. See docs/testing.md.",
      "It exits with 1 if a promise was broken. It needs root, iproute2 and nftables, or else"
          + " --loopback."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  sudo bin/chaos --seeds 4 --time 5m",
      "  bin/chaos --loopback --time 1m",
      "  sudo bin/chaos --mutant proof-without-copies"
    })
public final class Chaos implements Callable<Integer> {
  private static final Path HOME = Path.of(System.getProperty("ebb.home", ""));

  @Option(
      names = "--from",
      paramLabel = "SEED",
      description = "The first seed (default: ${DEFAULT-VALUE}).")
  private long from = 1;

  @Option(
      names = "--seeds",
      paramLabel = "N",
      description = "How many, each on a new cluster (default: ${DEFAULT-VALUE}).")
  private int seeds = 1;

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description = "Of faults for each seed (default: ${DEFAULT-VALUE}).")
  private String time = "5m";

  @Option(names = "--loopback", description = "On this host, with no partitions and no full disks.")
  private boolean loopback;

  @Option(
      names = "--mutant",
      paramLabel = "NAME",
      description =
          "With a patch from test-cluster/src/test/chaos-mutants, which the checks should catch.")
  @Nullable String mutant;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "For each seed's trace and logs (default: test-cluster/target/chaos).")
  private Path out = HOME.resolve("test-cluster/target/chaos");

  @Option(names = "--help", usageHelp = true, description = "Shows this help.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Chaos()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Duration each;
    try {
      each = Quantities.time("--time", time);
    } catch (UsageException e) {
      throw new CommandLine.ParameterException(new CommandLine(this), e.getMessage(), e);
    }

    Multiset<String> totals = TreeMultiset.create();
    boolean kept = true;
    for (long seed = from; seed < from + seeds; seed++) {
      Findings findings = run(seed, each);
      System.out.printf(
          Locale.ROOT,
          "Seed %d: %s%n",
          seed,
          findings.broken().isEmpty() ? "every check passed" : "FAILED; see " + logsOf(seed));
      findings.broken().stream().limit(10).forEach(line -> System.out.println("  " + line));
      totals.addAll(findings.counts());
      kept &= findings.broken().isEmpty();
    }

    totals.forEachEntry((what, count) -> System.out.printf(Locale.ROOT, "%,9d %s%n", count, what));
    System.out.printf(
        Locale.ROOT,
        "%,9d faults in all%n",
        Multisets.filter(totals, what -> what.startsWith(Nemesis.FAULT)).size());
    return kept ? 0 : 1;
  }

  private Findings run(long seed, Duration faultsFor) throws IOException, InterruptedException {
    if (Files.exists(logsOf(seed))) {
      MoreFiles.deleteRecursively(logsOf(seed), ALLOW_INSECURE);
    }
    Path logs = Files.createDirectories(logsOf(seed));
    Path scratch = Files.createTempDirectory("ebb-chaos");
    try (PrintStream trace = new PrintStream(logs.resolve("trace.txt").toFile(), UTF_8);
        Hosts hosts = loopback ? new LoopbackHosts() : new NamespaceHosts();
        Lab lab = new Lab(hosts, scratch, logs, ebb(scratch));
        OnExit unlessFinished = OnExit.run(() -> lab.members().forEach(Member::kill))) {
      Findings findings = new Findings(trace);
      try {
        new Campaign(lab, findings, seed).run(faultsFor);
      } catch (IOException e) {
        findings.broke(Findings.Check.RECOVERS, "%s", e.getMessage());
      }
      return findings;
    } finally {
      MoreFiles.deleteRecursively(scratch, ALLOW_INSECURE);
    }
  }

  private Path logsOf(long seed) {
    return out.toAbsolutePath().resolve("seed-" + seed);
  }

  /** Not through bin/ebb, as a mutant's classes must come first. Many JVMs share this machine. */
  private static List<String> ebb(Path scratch) {
    return List.of(
        Commands.jdk("java"),
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "-XX:+ExitOnOutOfMemoryError",
        "-Xms32m",
        "-Xmx512m",
        "-XX:SharedArchiveFile=" + System.getProperty("ebb.class-archive", "none"),
        "-Xlog:cds*=off",
        "-Djava.io.tmpdir=" + scratch,
        "-cp",
        requireNonNull(System.getProperty("ebb.daemon-classes"), "start this with bin/chaos"),
        Ebb.class.getName());
  }
}
