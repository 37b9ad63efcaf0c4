package io.ebbfs.testcluster.sim;

import com.google.common.base.Throwables;
import io.ebbfs.common.text.Units;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The program behind bin/simulate. */
@CommandLine.Command(
    name = "bin/simulate",
    description = "Runs the namenode against simulated datanodes under random faults.",
    footer = {
      "",
      "Examples:",
      "  bin/simulate --seeds 20000",
      "  bin/simulate --speed",
      "  bin/simulate --growth 1000,10000",
      "  bin/simulate --from 17 --seeds 1 --trace"
    })
public final class Simulate implements Callable<Integer> {
  private static final int RACK_BLOCKS = 60_000;
  private static final int WARM_UP_NODES = 400;

  @Option(names = "--from", paramLabel = "SEED", description = "The first seed (default: 1).")
  private long from = 1;

  @Option(names = "--seeds", paramLabel = "N", description = "How many to run (default: 1000).")
  private long seeds = 1000;

  @Option(names = "--keep-going", description = "Go on after a seed has failed.")
  private boolean keepGoing;

  @Option(names = "--speed", description = "Instead, time drains against their lower bounds.")
  private boolean speed;

  @Option(
      names = "--growth",
      paramLabel = "NODES",
      split = ",",
      description = "Instead, retire a rack of 40 in clusters of these sizes, such as 1000,10000.")
  private List<Integer> growth = List.of();

  @Option(names = "--trace", description = "Print every message and fault.")
  private boolean trace;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  @SuppressWarnings("UnusedVariable") // Picocli acts on it.
  private boolean help;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Simulate()).execute(args));
  }

  /** What to say of a seed that failed. */
  static String failureOf(long seed, Violation violation) {
    return "Seed %d failed %s%nReplay it with: bin/simulate --from %d --seeds 1 --trace"
        .formatted(seed, violation.getMessage(), seed);
  }

  @Override
  public Integer call() {
    if (seeds < 1) {
      System.err.println("simulate: --seeds must be at least 1.");
      return CommandLine.ExitCode.USAGE;
    }
    if (growth.stream().anyMatch(nodes -> nodes < 3 * RackRetirement.RACK_NODES)) {
      System.err.println("simulate: --growth needs clusters of at least 120 nodes.");
      return CommandLine.ExitCode.USAGE;
    }
    return !growth.isEmpty() ? retireRacks() : speed ? timeDrains() : runSeeds();
  }

  private int retireRacks() {
    // Otherwise the first row would pay for the compiler.
    RackRetirement.in(WARM_UP_NODES, RACK_BLOCKS, from);
    System.out.println(
        "| Nodes | Copies | Simulated | Judgements a copy | Monitor's time a copy |");
    System.out.println("|---|---|---|---|---|");
    for (int nodes : growth) {
      RackRetirement rack = RackRetirement.in(nodes, RACK_BLOCKS, from);
      System.out.printf(
          Locale.ROOT,
          "| %,d | %,d | %.0f s | %.2f | %.0f µs |%n",
          nodes,
          rack.copies(),
          rack.took().toNanos() / 1e9,
          rack.judgementsPerCopy(),
          rack.microsPerCopy());
    }
    return 0;
  }

  private int timeDrains() {
    System.out.println("| Drain | Disks | Network | Block | Copies | Simulated | Bound | Ratio |");
    System.out.println("|---|---|---|---|---|---|---|---|");
    for (Shape shape : Shape.ALL) {
      Shape.Timing timing = shape.time(from);
      System.out.printf(
          Locale.ROOT,
          "| %s | %,d | %.2f s | %.2f s | %.2f |%n",
          shape,
          timing.copies(),
          timing.took().toNanos() / 1e9,
          timing.bound().toNanos() / 1e9,
          timing.ratio());
    }
    return 0;
  }

  private int runSeeds() {
    Totals totals = new Totals();
    long passed = 0;
    long failed = 0;
    while (passed + failed < seeds && (failed == 0 || keepGoing)) {
      long seed = from + passed + failed;
      try {
        totals.add(Campaign.run(seed, trace ? System.out::println : null));
        passed++;
      } catch (Violation violation) {
        failed++;
        System.out.println(failureOf(seed, violation));
        if (trace && violation.getCause() != null) {
          System.out.print(Throwables.getStackTraceAsString(violation.getCause()));
        }
      }
    }
    System.out.printf(
        "%s passed and %d failed: %s.%n", Units.count(passed, "seed"), failed, totals);
    return failed == 0 ? 0 : 1;
  }
}
