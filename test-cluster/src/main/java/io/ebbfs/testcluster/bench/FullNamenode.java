package io.ebbfs.testcluster.bench;

import static java.util.Objects.requireNonNull;

import io.ebbfs.cli.cluster.Ports;
import io.ebbfs.testcluster.Polling;
import io.ebbfs.testcluster.bench.Client.Call;
import io.ebbfs.testcluster.bench.Client.Latency;
import io.ebbfs.testcluster.bench.Contender.State;
import io.ebbfs.testcluster.bench.report.Figure;
import io.ebbfs.testcluster.bench.report.Usage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A real namenode with very many files of one block, on five stand-in datanodes. It is loaded once,
 * and each run begins by restarting it.
 */
final class FullNamenode {
  private static final int MILLION = 1_000_000;
  private static final int WARM_UP_CALLS = 10_000;
  private static final int WATCH_MILLIS = 8000;
  private static final List<String> LEAVING = List.of("standin1", "standin2");
  private static final Pattern HEAP_TOTAL = Pattern.compile("Total +\\d+ +(\\d+)");

  private record Figures(
      Figure load,
      Figure heap,
      Figure rss,
      Figure answer,
      Figure ready,
      Figure calm,
      Figure stall) {}

  private final Trial trial;
  private final Figures figures;
  private final Workload data;
  private final Contender cluster;

  private FullNamenode(Trial trial, int times, Figures figures) throws IOException {
    this.trial = trial;
    this.figures = figures;
    this.data = Workload.SMALL.withFiles(times * trial.scaled(MILLION, 100));
    this.cluster = trial.cluster(HdfsTuning.NAMESPACE);
  }

  static void million(Trial trial) throws IOException, InterruptedException {
    Figures figures =
        new Figures(
            Figure.MILLION_LOAD,
            Figure.MILLION_HEAP,
            Figure.MILLION_RSS,
            Figure.MILLION_ANSWER,
            Figure.MILLION_READY,
            Figure.MILLION_CALM,
            Figure.MILLION_STALL);
    new FullNamenode(trial, 1, figures).run();
  }

  static void tenMillion(Trial trial) throws IOException, InterruptedException {
    Figures figures =
        new Figures(
            Figure.TENFOLD_LOAD,
            Figure.TENFOLD_HEAP,
            Figure.TENFOLD_RSS,
            Figure.TENFOLD_ANSWER,
            Figure.TENFOLD_READY,
            Figure.TENFOLD_CALM,
            Figure.TENFOLD_STALL);
    new FullNamenode(trial, 10, figures).run();
  }

  private void run() throws IOException, InterruptedException {
    Subordinate standIns = trial.standIns(cluster.startForStandIns(unusedAddresses()));
    cluster.awaitDatanodes();
    // Like the full namenode, the empty one is weighed after a restart.
    cluster.stopNamenode();
    cluster.launchNamenode();
    Polling.until("the namenode", cluster::isUp);
    cluster.awaitDatanodes();
    long emptyHeap = liveHeap();
    Usage load =
        trial.measure(
            figures.load(),
            () -> {
              standIns.order("write", 0, data.files());
              cluster.awaitReplicas(data.replicas());
            });
    trial.note(figures.load(), load.seconds() * 1e6 / data.files(), data.files(), load);

    for (int run = 0; run < trial.runs(); run++) {
      restart();
      trial.note(figures.rss(), Kernel.residentBytes(namenode()) / 0x1p20, data.files(), null);
      double heap = (double) (liveHeap() - emptyHeap) / data.files();
      trial.note(figures.heap(), heap, data.files(), null);
      probe();
    }
  }

  /** Each run has a new client, as HDFS's fails a call on a connection from before the restart. */
  private void probe() throws IOException, InterruptedException {
    try (Client client = trial.clientOf(cluster, data)) {
      client.choose(Call.NAMENODE_CALLS);
      client.warmUp(trial.scaled(WARM_UP_CALLS, 100));
      trial.noteLatency(figures.calm(), Latency::longest, client, this::watch);
      trial.noteLatency(figures.stall(), Latency::longest, client, this::startAndCancelDrains);
    }
    trial.forget(Usage.CLIENT);
  }

  /** Nobody calls a stand-in, but nobody else must be at its address. */
  private List<String> unusedAddresses() throws IOException {
    Ports ports = trial.own(new Ports(Set.of()));
    List<String> addresses = new ArrayList<>();
    while (addresses.size() < Contender.DATANODES) {
      addresses.add(ports.next());
    }
    return addresses;
  }

  private void restart() throws IOException, InterruptedException {
    cluster.stopNamenode();
    List<Double> seconds = new ArrayList<>();
    Usage usage =
        trial.measure(
            figures.ready(),
            () -> {
              long began = cluster.launchNamenode();
              Polling.until("the namenode", cluster::isUp);
              seconds.add(Meter.secondsSince(began));
              cluster.awaitReplicas(data.replicas());
              cluster.awaitDatanodes();
              seconds.add(Meter.secondsSince(began));
            });
    trial.note(figures.answer(), seconds.get(0), data.files(), null);
    trial.note(figures.ready(), seconds.get(1), data.files(), usage);
  }

  private void startAndCancelDrains() throws IOException, InterruptedException {
    cluster.exclude(LEAVING);
    watch();
    requireLeavers(State.DRAINING);
    cluster.exclude(List.of());
    watch();
    requireLeavers(State.IN_SERVICE);
  }

  /**
   * Both systems go through a node's blocks in the background, and neither says when it is done.
   */
  private void watch() throws InterruptedException {
    Thread.sleep(trial.scaled(WATCH_MILLIS, 1500));
  }

  private void requireLeavers(State wanted) throws IOException {
    for (String node : LEAVING) {
      if (cluster.stateOf(node) != wanted) {
        throw new IOException(node + " is " + cluster.stateOf(node) + ", not " + wanted + ".");
      }
    }
  }

  /** Taking a histogram collects all garbage first. */
  private long liveHeap() throws IOException, InterruptedException {
    Matcher total = HEAP_TOTAL.matcher(Commands.jcmd(namenode(), "GC.class_histogram"));
    if (!total.find()) {
      throw new IOException("The namenode gave no histogram of its heap.");
    }
    return Long.parseLong(total.group(1));
  }

  private ProcessHandle namenode() throws IOException {
    return requireNonNull(cluster.daemons().get(Contender.NAMENODE));
  }
}
