package io.ebbfs.testcluster.bench;

import io.ebbfs.testcluster.bench.report.Results;
import io.ebbfs.testcluster.bench.report.Side;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Runs the trials, one at a time. One that fails counts for nothing, and the rest go on. */
final class Schedule {
  private final Options options;
  private final List<Side> sides;
  private final Results results;
  private final Path out;
  private final List<String> failed = new ArrayList<>();
  private @Nullable Trial current;
  private boolean abandoned;

  Schedule(Options options, List<Side> sides, Results results, Path out) {
    this.options = options;
    this.sides = sides;
    this.results = results;
    this.out = out;
  }

  /** Returns the names of the trials that failed. */
  List<String> run(List<Experiment> experiments) throws IOException, InterruptedException {
    for (Experiment experiment : experiments) {
      List<Side> order = new ArrayList<>(experiment.sides());
      order.retainAll(sides);
      if (order.contains(Side.HDFS) && !HdfsProcesses.haveArchives()) {
        run(
            "hdfs-rehearsal",
            Side.HDFS,
            it -> it.own(HdfsContender.forRehearsal(it.dir())).rehearse());
      }
      for (int run = 1; run <= (experiment.loadsOnce() ? 1 : options.runs()); run++) {
        for (Side side : order) {
          String name = experiment.name() + "-" + side.name().toLowerCase(Locale.ROOT) + "-" + run;
          run(name, side, experiment.steps());
        }
        // No side is always the first, or always follows the same one.
        Collections.reverse(order);
      }
    }
    return failed;
  }

  private void run(String name, Side side, Experiment.Steps steps)
      throws IOException, InterruptedException {
    System.out.println(name);
    long began = System.nanoTime();
    try (Trial trial = begin(side, name)) {
      try {
        steps.run(trial);
        results.addAll(trial.samples());
      } catch (IOException | RuntimeException e) {
        requireNotAbandoned();
        failed.add(name);
        e.printStackTrace(System.err);
        System.err.println(name + " failed; its logs are in " + trial.saveLogs(out));
      }
    }
    results.writeTo(out);
    System.out.println("  That took " + Math.round(Meter.secondsSince(began)) + " s.");
  }

  private synchronized Trial begin(Side side, String name)
      throws IOException, InterruptedException {
    requireNotAbandoned();
    current = new Trial(side, options, name);
    return current;
  }

  private synchronized void requireNotAbandoned() throws InterruptedException {
    if (abandoned) {
      throw new InterruptedException();
    }
  }

  /** For when the JVM is told to end: nothing of the present trial remains. */
  synchronized void abandon() {
    abandoned = true;
    try {
      if (current != null) {
        current.close();
      }
    } catch (IOException e) {
      System.err.println("Could not clean up: " + e);
    }
  }
}
