package io.ebbfs.testcluster.bench;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ChangePoolRequest;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.testcluster.Polling;
import io.ebbfs.testcluster.bench.driver.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Holds what a drain's status foretells, and its limit, against what then happens. */
@Command(
    name = "eta",
    description = {
      "Moves a pool of three datanodes to another, with and without a limit.",
      "It needs 26 GB in the temporary directory."
    })
final class EtaBenchmark implements Callable<Integer> {
  private static final List<String> OLD = List.of("pool:old");

  /** A limit is set so that the drain should take this long. */
  private static final int LIMITED_SECONDS = 40;

  /** One look at the status. A drain has no ETA until it has a rate. */
  private record Sample(double seconds, double done, double eta) {
    double error(double total) {
      return eta / (total - seconds) - 1;
    }
  }

  @Option(names = "--runs", description = "How many of each (default: ${DEFAULT-VALUE}).")
  private int runs = 3;

  @Option(names = "--help", usageHelp = true, description = "Shows this help.")
  boolean help;

  @Override
  public Integer call() throws IOException, InterruptedException {
    for (Workload workload : List.of(Workload.SMALL, Workload.LARGE)) {
      for (long limit : new long[] {0, bytesOf(workload) / LIMITED_SECONDS}) {
        System.out.println(
            workload.files()
                + " files of "
                + Units.size(workload.fileBytes())
                + (limit == 0 ? "" : ", at " + Units.size(limit) + "/s"));
        for (int run = 0; run < runs; run++) {
          run(workload, limit);
        }
      }
    }
    return 0;
  }

  private static long bytesOf(Workload workload) {
    return (long) Layout.REPLICATION * workload.files() * workload.fileBytes();
  }

  private static void run(Workload workload, long limit) throws IOException, InterruptedException {
    Path scratch = Files.createTempDirectory("ebb-bench");
    try (EbbContender cluster = new EbbContender(scratch, false);
        Client client = new Client(scratch, "client")) {
      cluster.startWith("--pools", "old=3,new=3");
      client.connect(cluster);
      client.use(workload);
      EbbAdmin admin = cluster.admin();
      admin.changePool(ChangePoolRequest.newBuilder().setName("new").setWeight(0).build());
      client.write(0, workload.files());
      admin.changePool(ChangePoolRequest.newBuilder().setName("new").setWeight(100).build());
      Polling.until("a settled cluster", () -> admin.report().getSettled());
      Commands.sync();

      List<Sample> samples = new ArrayList<>();
      long began = System.nanoTime();
      admin.startDrain(StartDrainRequest.newBuilder().addAllTargets(OLD).setLimit(limit).build());
      Polling.until(
          "the drain",
          () -> {
            List<DrainStatus> drains = admin.drains(OLD).getDrainsList();
            samples.add(sample(Meter.secondsSince(began), drains));
            return drains.stream().allMatch(drain -> drain.getState() == AdminState.DECOMMISSIONED);
          });
      report(samples, bytesOf(workload), limit);
    } finally {
      MoreFiles.deleteRecursively(scratch, ALLOW_INSECURE);
    }
  }

  private static Sample sample(double seconds, List<DrainStatus> drains) {
    double total = drains.stream().mapToLong(DrainStatus::getBytesTotal).sum();
    double left = drains.stream().mapToLong(DrainStatus::getBytesLeft).sum();
    double eta =
        drains.stream()
            .mapToDouble(drain -> drain.hasEtaSeconds() ? drain.getEtaSeconds() : Double.NaN)
            .max()
            .orElseThrow();
    return new Sample(seconds, 1 - left / total, eta);
  }

  private static void report(List<Sample> samples, long bytes, long limit) {
    double total = samples.get(samples.size() - 1).seconds();
    Sample quarter = from(samples, 0.25).findFirst().orElseThrow();
    // Nearer the end, an ETA in whole seconds cannot be within a fifth.
    Sample worst =
        from(samples, 0.25)
            .filter(sample -> sample.equals(quarter) || total - sample.seconds() >= 5)
            .max(Comparator.comparingDouble(sample -> Math.abs(sample.error(total))))
            .orElseThrow();
    System.out.println(
        String.format(
                Locale.ROOT,
                "  %5.1f s; at a quarter, ETA %3.0f s for %5.1f s: %+4.0f%%; worst from then on"
                    + " %+4.0f%%",
                total,
                quarter.eta(),
                total - quarter.seconds(),
                100 * quarter.error(total),
                100 * worst.error(total))
            + (limit == 0
                ? ""
                : String.format(
                    Locale.ROOT, "; rate %.1f%% of the limit", 100 * bytes / total / limit)));
  }

  private static Stream<Sample> from(List<Sample> samples, double done) {
    return samples.stream().dropWhile(sample -> sample.done() < done);
  }
}
