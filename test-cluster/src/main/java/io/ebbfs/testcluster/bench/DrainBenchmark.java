package io.ebbfs.testcluster.bench;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import com.google.common.math.Quantiles;
import com.google.errorprone.annotations.FormatMethod;
import io.ebbfs.testcluster.Polling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times a drain from the refresh to "decommissioned", and then checks every byte. */
@Command(
    name = "bin/bench",
    subcommands = {EtaBenchmark.class, FailoverBenchmark.class},
    description = {
      "Drains one of five datanodes in Ebb, at its defaults, and in tuned HDFS, in turn.",
      "Each run has a fresh cluster. The large workload needs 18 GB in the temporary directory."
    })
public final class DrainBenchmark implements Callable<Integer> {
  static final Path HOME = Path.of(System.getProperty("ebb.home", ""));

  private static final int REPLICATION = 3;

  enum Side {
    EBB,
    HDFS
  }

  private record Run(double seconds, double cpuSeconds, long blocks) {}

  @Parameters(paramLabel = "WORKLOAD", description = "small, large, or by default both.")
  private List<Workload> workloads = List.of(Workload.values());

  @Option(names = "--runs", description = "How many of each (default: ${DEFAULT-VALUE}).")
  private int runs = 3;

  @Option(names = "--only", paramLabel = "SYSTEM", description = "ebb or hdfs.")
  private List<Side> sides = List.of(Side.values());

  @Option(names = "--help", usageHelp = true, description = "Shows this help.")
  boolean help;

  private @Nullable Path scratch;
  private @Nullable Contender running;

  public static void main(String[] arguments) {
    DrainBenchmark benchmark = new DrainBenchmark();
    Runtime.getRuntime().addShutdownHook(new Thread(benchmark::cleanUp));
    System.exit(
        new CommandLine(benchmark).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    for (Workload workload : workloads) {
      print("%s, on %d cores", workload.title, Runtime.getRuntime().availableProcessors());
      Map<Side, List<Double>> seconds = new EnumMap<>(Side.class);
      for (int i = 1; i <= runs; i++) {
        for (Side side : sides) {
          Run run = run(side, workload);
          print(
              "  run %d  %-4s  %6.2f s  %6.2f CPU s  %,d blocks",
              i, side, run.seconds(), run.cpuSeconds(), run.blocks());
          seconds.computeIfAbsent(side, unused -> new ArrayList<>()).add(run.seconds());
        }
      }
      summarise(seconds);
    }
    return 0;
  }

  private static void summarise(Map<Side, List<Double>> seconds) {
    List<Double> medians = new ArrayList<>();
    seconds.forEach(
        (side, times) -> {
          double median = Quantiles.median().compute(times);
          medians.add(median);
          print(
              "  median %-4s  %6.2f s  (%.2f to %.2f)",
              side, median, Collections.min(times), Collections.max(times));
        });
    if (medians.size() == 2) {
      print("  HDFS takes %.2f times as long as Ebb", medians.get(1) / medians.get(0));
    }
  }

  private Run run(Side side, Workload workload) throws IOException, InterruptedException {
    try {
      Contender cluster = start(side, workload);
      workload.load(cluster);
      long replicas = (long) REPLICATION * workload.files;
      Polling.until(
          "every replica", () -> cluster.replicas().stream().mapToLong(n -> n).sum() >= replicas);
      // Placement is random, so the node that is nearest to a fair share makes runs comparable.
      List<Long> held = cluster.replicas();
      long share = replicas / Contender.DATANODES;
      long blocks = Collections.min(held, Comparator.comparingLong(n -> Math.abs(n - share)));
      int node = held.indexOf(blocks);
      // What the load left in memory must not be written out in the drain's time.
      new ProcessBuilder("sync").start().waitFor();

      Duration cpuBefore = cpuOf(cluster);
      long began = System.nanoTime();
      cluster.startDrain(node);
      Polling.until("the drain", () -> cluster.isDecommissioned(node));
      double seconds = (System.nanoTime() - began) / 1e9;
      Duration cpu = cpuOf(cluster).minus(cpuBefore);

      cluster.kill(node);
      workload.verify(cluster);
      return new Run(seconds, cpu.toMillis() / 1e3, blocks);
    } finally {
      cleanUp();
    }
  }

  private synchronized Contender start(Side side, Workload workload)
      throws IOException, InterruptedException {
    scratch = Files.createTempDirectory("ebb-bench");
    running =
        side == Side.EBB
            ? new EbbContender(HOME, scratch, "--datanodes", String.valueOf(Contender.DATANODES))
            : new HdfsContender(HOME, scratch, workload);
    return running;
  }

  private static Duration cpuOf(Contender cluster) {
    return cluster.daemons().stream()
        .map(daemon -> daemon.info().totalCpuDuration().orElseThrow())
        .reduce(Duration.ZERO, Duration::plus);
  }

  private synchronized void cleanUp() {
    try {
      if (running != null) {
        running.close();
      }
      if (scratch != null) {
        MoreFiles.deleteRecursively(scratch, ALLOW_INSECURE);
      }
    } catch (IOException e) {
      System.err.println("Could not clean up " + scratch + ": " + e);
    }
    running = null;
    scratch = null;
  }

  @FormatMethod
  private static void print(String format, Object... arguments) {
    System.out.println(String.format(Locale.ROOT, format, arguments));
  }
}
