package io.ebbfs.testcluster.bench;

import com.google.common.math.Quantiles;
import com.google.errorprone.annotations.FormatMethod;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.testcluster.EbbLauncher;
import io.ebbfs.testcluster.Polling;
import io.ebbfs.testcluster.ProcessCluster;
import io.ebbfs.testcluster.ProcessPair;
import io.ebbfs.testcluster.ProcessPair.Roles;
import io.ebbfs.testcluster.bench.driver.Threads;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times each kind of failover, and metadata writes with and without the shared log. */
@Command(
    name = "failover",
    description = "Fills a namenode, turns it into a pair, and has that fail over in each way.")
final class FailoverBenchmark implements Callable<Integer> {
  /** With the first, each batch waits for its callers. The second keeps the cores busy. */
  private static final List<Integer> WRITERS = List.of(16, 64);

  private static final int LOADERS = 64;
  private static final int FILES_PER_DIRECTORY = 1000;
  private static final int WRITES_PER_RUN = 40_000;

  /** Something that befalls the active, or undoes that. */
  private interface Event {
    void befall(Roles roles) throws IOException, InterruptedException;
  }

  @Option(names = "--files", description = "How many (default: ${DEFAULT-VALUE}).")
  private int files = 1_000_000;

  @Option(
      names = "--with-blocks",
      description = "How many of them have a block; the rest are empty (default: all).")
  private int withBlocks = Integer.MAX_VALUE;

  @Option(names = "--runs", description = "How many of each (default: ${DEFAULT-VALUE}).")
  private int runs = 3;

  @Option(names = "--help", usageHelp = true, description = "Shows this help.")
  boolean help;

  private int directories;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path scratch = Files.createTempDirectory("ebb-bench");
    EbbLauncher launcher = EbbLauncher.of(Checkout.HOME, scratch);
    try (ProcessCluster cluster =
        ProcessCluster.start(launcher, scratch.resolve("ebb"), "--datanodes", "3")) {
      load(cluster);
      List<Double> alone = writeRates("alone", cluster);
      cluster.ebb().run("cluster", "stop");
      cluster.ebb().run("cluster", "start", "--ha");
      List<Double> paired = writeRates("as a pair", cluster);
      for (int i = 0; i < WRITERS.size(); i++) {
        print(
            "  With %d threads, a pair writes at %.2f of the rate of one namenode",
            WRITERS.get(i), paired.get(i) / alone.get(i));
      }
      failOver(cluster);
    } finally {
      Files.delete(scratch);
    }
    return 0;
  }

  private void load(ProcessCluster cluster) throws IOException, InterruptedException {
    long began = System.nanoTime();
    try (EbbClient client = EbbClient.connect(cluster.config())) {
      Threads.forEach(
          LOADERS,
          files,
          file ->
              client.write(
                  EbbPath.of("/load/" + file / FILES_PER_DIRECTORY + "/f" + file),
                  CreateOptions.DEFAULT,
                  new ByteArrayInputStream(new byte[file < withBlocks ? 100 : 0])));
    }
    print(
        "%,d files, %,d with a block, loaded in %.0f s",
        files, Math.min(files, withBlocks), Meter.secondsSince(began));
  }

  private List<Double> writeRates(String title, ProcessCluster cluster)
      throws IOException, InterruptedException {
    List<Double> medians = new ArrayList<>();
    for (int threads : WRITERS) {
      medians.add(writeRate(title + ", " + threads + " threads", threads, cluster));
    }
    return medians;
  }

  /** The first run warms up, and does not count. */
  private double writeRate(String title, int threads, ProcessCluster cluster)
      throws IOException, InterruptedException {
    List<Double> rates = new ArrayList<>();
    awaitQuiet(cluster);
    try (EbbClient client = EbbClient.connect(cluster.config())) {
      for (int run = 0; run <= runs; run++) {
        EbbPath parent = newDirectory(client);
        long began = System.nanoTime();
        Threads.forEach(
            threads, WRITES_PER_RUN, each -> client.mkdir(EbbPath.of(parent + "/" + each)));
        rates.add(WRITES_PER_RUN / Meter.secondsSince(began));
      }
    }
    return summarise("mkdirs a second, " + title, rates.subList(1, rates.size()));
  }

  private void failOver(ProcessCluster cluster) throws IOException, InterruptedException {
    try (ProcessPair pair = new ProcessPair(cluster.config())) {
      time("graceful failover", cluster, pair, pair::failOver, roles -> {});
      time(
          "kill -9 of the active",
          cluster,
          pair,
          roles -> cluster.kill(roles.active()),
          roles -> cluster.ebb().run("cluster", "restart", roles.active()));
      time(
          "frozen active",
          cluster,
          pair,
          roles -> cluster.freeze(roles.active()),
          roles -> cluster.thaw(roles.active()));
      time(
          "lost host",
          cluster,
          pair,
          roles -> cluster.freeze(roles.active(), roles.activesZkfc()),
          roles -> cluster.thaw(roles.active(), roles.activesZkfc()));
    }
  }

  private void time(String title, ProcessCluster cluster, ProcessPair pair, Event event, Event undo)
      throws IOException, InterruptedException {
    List<Double> seconds = new ArrayList<>();
    try (EbbClient client = EbbClient.connect(cluster.config())) {
      for (int run = 0; run < runs; run++) {
        pair.awaitSteady();
        awaitQuiet(cluster);
        Roles roles = pair.awaitSteady();
        newDirectory(client);
        long began = System.nanoTime();
        event.befall(roles);
        newDirectory(client);
        seconds.add(Meter.secondsSince(began));
        undo.befall(roles);
      }
    }
    summarise("seconds from " + title + " to the next write", seconds);
  }

  private static void awaitQuiet(ProcessCluster cluster) throws IOException, InterruptedException {
    try (EbbAdmin admin = EbbAdmin.connect(cluster.config())) {
      Polling.until(
          "every report",
          () ->
              admin.report().getDatanodesList().stream().allMatch(DatanodeReport::getReported)
                  && admin.report().getSettled());
    }
  }

  private EbbPath newDirectory(EbbClient client) throws IOException {
    EbbPath path = EbbPath.of("/d" + directories++);
    client.mkdir(path);
    return path;
  }

  private static double summarise(String title, List<Double> values) {
    double median = Quantiles.median().compute(values);
    print(
        "  %,10.2f (%,.2f to %,.2f) %s",
        median, Collections.min(values), Collections.max(values), title);
    return median;
  }

  @FormatMethod
  private static void print(String format, Object... arguments) {
    System.out.println(String.format(Locale.ROOT, format, arguments));
  }
}
