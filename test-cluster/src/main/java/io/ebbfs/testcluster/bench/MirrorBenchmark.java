package io.ebbfs.testcluster.bench;

import static com.google.common.base.Verify.verify;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbMirrors;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.VersionStatus;
import io.ebbfs.testcluster.EbbLauncher;
import io.ebbfs.testcluster.Polling;
import io.ebbfs.testcluster.ProcessCluster;
import io.ebbfs.testcluster.bench.driver.Latencies;
import io.ebbfs.testcluster.bench.driver.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times a mirror when it is idle, and its backlog beside a client that copies the same files. */
@Command(
    name = "mirror",
    description = {
      "Mirrors between two local clusters of three datanodes each.",
      "It needs 12 GB in the temporary directory."
    })
final class MirrorBenchmark implements Callable<Integer> {
  private static final int SMALL_BYTES = 64 << 10;
  private static final int IDLE_FILES = 300;
  private static final Duration IDLE_PAUSE = Duration.ofMillis(50);
  private static final String TARGET = "far";

  /** The threads of the copy are as many as a rule's workers for files of that size. */
  private record Backlog(String name, int files, long fileBytes, int threads) {}

  private record End(ProcessCluster cluster, EbbClient client) {}

  @Option(
      names = "--runs",
      description = "Of each backlog, after one that is not counted (default: ${DEFAULT-VALUE}).")
  private int runs = 3;

  @Option(
      names = "--versions",
      description =
          "In the bucket at first, and then ten times as many (default: ${DEFAULT-VALUE}).")
  private int versions = 20_000;

  @Option(names = "--help", usageHelp = true, description = "Shows this help.")
  boolean help;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path scratch = Files.createTempDirectory("ebb-bench");
    EbbLauncher ebb = EbbLauncher.of(Checkout.HOME, scratch);
    try (ProcessCluster near =
            ProcessCluster.start(ebb, scratch.resolve("near"), "--datanodes", "3");
        ProcessCluster far = ProcessCluster.start(ebb, scratch.resolve("far"), "--datanodes", "3");
        EbbClient nearClient = EbbClient.connect(near.config());
        EbbClient farClient = EbbClient.connect(far.config());
        EbbAdmin admin = EbbAdmin.connect(near.config())) {
      Link link = new Link(new End(near, nearClient), new End(far, farClient), admin.mirrors());
      link.measureLag();
      link.measure(new Backlog("small", 3000, SMALL_BYTES, 16));
      link.measure(new Backlog("large", 8, Limits.LARGE_VERSION_BYTES, 2));
    } finally {
      MoreFiles.deleteRecursively(scratch, ALLOW_INSECURE);
    }
    return 0;
  }

  private final class Link {
    private final End near;
    private final End far;
    private final EbbMirrors mirrors;
    private final ByteSource noise;

    Link(End near, End far, EbbMirrors mirrors) {
      this.near = near;
      this.far = far;
      this.mirrors = mirrors;
      byte[] bytes = new byte[1 << 20];
      new Random(1).nextBytes(bytes);
      this.noise =
          ByteSource.concat(
              Collections.nCopies(
                  (int) (Limits.LARGE_VERSION_BYTES / bytes.length), ByteSource.wrap(bytes)));
    }

    void measureLag() throws IOException, InterruptedException {
      EbbPath bucket = EbbPath.of("/idle");
      near.client().buckets().create(bucket);
      addRule(bucket, bucket);
      System.out.println(
          "From the close of a file of 64 KiB until it shows at the target, "
              + IDLE_FILES
              + " times");

      int held = 0;
      for (int wanted : List.of(0, versions, 10 * versions)) {
        int first = held;
        Threads.forEach(
            64,
            wanted - held,
            i ->
                near.client()
                    .create(bucket.resolve((first + i) % 100 + "/" + (first + i)))
                    .close());
        held = wanted;
        awaitShipped(bucket);

        Latencies lags = new Latencies();
        for (int i = 0; i < IDLE_FILES; i++) {
          Thread.sleep(IDLE_PAUSE.toMillis());
          lags.add(lagOf(bucket.resolve(i % 100 + "/timed-" + held + "-" + i)));
        }
        List<Double> seconds = lags.summary();
        System.out.printf(
            Locale.ROOT,
            "  %,9d versions before: median %3.0f ms, p99 %3.0f ms, longest %4.0f ms%n",
            held,
            1e3 * seconds.get(1),
            1e3 * seconds.get(2),
            1e3 * seconds.get(3));
      }
    }

    private long lagOf(EbbPath file) throws IOException, InterruptedException {
      write(file, SMALL_BYTES);
      long closed = System.nanoTime();
      while (far.client().find(file).isEmpty()) {
        verify(Meter.secondsSince(closed) < 60, "%s was not mirrored within a minute", file);
        Thread.sleep(1);
      }
      return System.nanoTime() - closed;
    }

    void measure(Backlog backlog) throws IOException, InterruptedException {
      EbbPath bucket = EbbPath.of("/" + backlog.name());
      near.client().buckets().create(bucket);
      Threads.forEach(
          backlog.threads(),
          backlog.files(),
          i -> write(bucket.resolve("f" + i), backlog.fileBytes()));
      List<VersionStatus> files = new ArrayList<>();
      near.client().buckets().versions(bucket, files::add);
      System.out.printf(
          Locale.ROOT,
          "%,d files of %s, beside %d threads that read and write them%n",
          backlog.files(),
          Units.size(backlog.fileBytes()),
          backlog.threads());

      for (int run = 0; run <= runs; run++) {
        EbbPath copy = EbbPath.of(bucket + "-" + run);
        // In turns, so that neither always comes after the other's deletes.
        double direct = run % 2 == 0 ? copyDirectly(backlog, files, copy) : 0;
        double mirrored = ship(bucket, files, copy);
        direct = run % 2 == 0 ? direct : copyDirectly(backlog, files, copy);
        System.out.printf(
            Locale.ROOT,
            "  %s: mirror %5.1f s, direct %5.1f s: %3.0f%% of its rate%n",
            run == 0 ? "warm-up" : "run " + run + "  ",
            mirrored,
            direct,
            100 * direct / mirrored);
      }
    }

    private double copyDirectly(Backlog backlog, List<VersionStatus> files, EbbPath copy)
        throws IOException, InterruptedException {
      CreateOptions options = CreateOptions.DEFAULT.withLikelyLength(backlog.fileBytes());
      double seconds =
          time(
              () ->
                  Threads.forEach(
                      backlog.threads(),
                      files.size(),
                      i -> {
                        try (InputStream in =
                            near.client().open(EbbPath.of(files.get(i).getPath()))) {
                          far.client().write(copy.resolve("f" + i), options, in);
                        }
                      }));
      far.client().delete(copy, true);
      return seconds;
    }

    /** A restore makes a new version, all of whose bytes a new target lacks. */
    private double ship(EbbPath bucket, List<VersionStatus> files, EbbPath copy)
        throws IOException, InterruptedException {
      addRule(bucket, copy);
      mirrors.setPaused(bucket, TARGET, true);
      Threads.forEach(
          16,
          files.size(),
          i ->
              near.client()
                  .buckets()
                  .restore(EbbPath.of(files.get(i).getPath()), files.get(i).getVersion().getId()));
      double seconds =
          time(
              () -> {
                mirrors.setPaused(bucket, TARGET, false);
                awaitShipped(bucket);
              });

      long sent = mirrors.status(bucket.toString(), TARGET).getMirrors(0).getShippedBytes();
      verify(
          sent == files.stream().mapToLong(file -> file.getVersion().getLength()).sum(),
          "%s bytes were shipped",
          sent);
      mirrors.remove(bucket, TARGET);
      far.client()
          .buckets()
          .versions(
              copy,
              version ->
                  far.client()
                      .buckets()
                      .purge(EbbPath.of(version.getPath()), version.getVersion().getId()));
      far.client().delete(copy, true);
      return seconds;
    }

    private void addRule(EbbPath bucket, EbbPath target) throws IOException, InterruptedException {
      far.client().buckets().create(target);
      near.cluster()
          .ebb()
          .run(
              "mirror",
              "add",
              bucket.toString(),
              "--target",
              TARGET,
              "--target-conf",
              far.cluster().confDir().toString(),
              "--target-bucket",
              target.toString());
    }

    private void write(EbbPath file, long bytes) throws IOException {
      near.client()
          .write(
              file,
              CreateOptions.DEFAULT.withLikelyLength(bytes),
              noise.slice(0, bytes).openStream());
    }

    private void awaitShipped(EbbPath bucket) throws IOException, InterruptedException {
      Polling.until(
          "the mirror",
          () -> mirrors.status(bucket.toString(), TARGET).getMirrors(0).getCaughtUp());
    }

    private double time(Meter.Phase work) throws IOException, InterruptedException {
      try (EbbAdmin target = EbbAdmin.connect(far.cluster().config())) {
        Polling.until("a settled target", () -> target.report().getSettled());
      }
      Commands.sync();
      long began = System.nanoTime();
      work.run();
      return Meter.secondsSince(began);
    }
  }
}
