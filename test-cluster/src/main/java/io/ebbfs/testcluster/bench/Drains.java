package io.ebbfs.testcluster.bench;

import io.ebbfs.testcluster.Polling;
import io.ebbfs.testcluster.bench.Client.Call;
import io.ebbfs.testcluster.bench.Client.Latency;
import io.ebbfs.testcluster.bench.report.Figure;
import io.ebbfs.testcluster.bench.report.Side;
import io.ebbfs.testcluster.bench.report.Usage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Experiments in which one datanode's blocks move, for one size of file. */
record Drains(
    Workload fullSize,
    HdfsTuning tuning,
    Call read,
    Figure write,
    Figure drain,
    Figure repair,
    Figure readP99) {
  static final Drains SMALL =
      new Drains(
          Workload.SMALL,
          HdfsTuning.SMALL_DRAIN,
          Call.WHOLE_READS,
          Figure.SMALL_WRITE,
          Figure.SMALL_DRAIN,
          Figure.SMALL_REPAIR,
          Figure.SMALL_READ_P99);
  static final Drains LARGE =
      new Drains(
          Workload.LARGE,
          HdfsTuning.LARGE_DRAIN,
          Call.PAGE_READS,
          Figure.LARGE_WRITE,
          Figure.LARGE_DRAIN,
          Figure.LARGE_REPAIR,
          Figure.LARGE_READ_P99);

  private static final int WARM_UP_READS = 3000;

  private record Leaver(String name, long blocks) {}

  /** Times the load and a drain, and then reads during a second drain. */
  void loadDrainAndRead(Trial trial) throws IOException, InterruptedException {
    Workload data = sized(trial, 1);
    if (trial.side() == Side.COPY) {
      int blocks = (int) Math.round(data.fairShare());
      PlainCopy copy = new PlainCopy(trial.dir(), blocks, data.fileBytes());
      note(trial, drain, data, blocks, trial.measure(drain, copy::run));
      copy.verify();
      return;
    }
    Contender cluster = trial.cluster(tuning);
    cluster.start();
    Client client = trial.clientOf(cluster, data);
    int warmUp = data.files() / 5;
    client.write(0, warmUp);
    trial.noteRate(write, data.files() - warmUp, () -> client.write(warmUp, data.files()));
    String drained = timeDrain(trial, drain, cluster, data);

    cluster.addDatanode();
    client.choose(read);
    client.warmUp(trial.scaled(WARM_UP_READS, 100));
    Leaver second = fairest(cluster, data);
    trial.noteLatency(
        readP99, Latency::p99, client, () -> drain(cluster, List.of(drained), second.name()));
    switchOff(cluster, second.name(), data);
    client.verify();
  }

  void drainTenfold(Trial trial) throws IOException, InterruptedException {
    Workload data = sized(trial, 10);
    Contender cluster = trial.cluster(tuning);
    Client client = startAndLoad(trial, cluster, data);
    timeDrain(trial, Figure.TENFOLD_DRAIN, cluster, data);
    client.verify();
  }

  /** On a cluster of its own, which has been through just what the drain's had. */
  void repairAfterDeath(Trial trial) throws IOException, InterruptedException {
    Workload data = sized(trial, 1);
    EbbContender cluster = trial.ebb();
    Client client = startAndLoad(trial, cluster, data);
    cluster.awaitReplicas(data.replicas());
    Leaver dead = fairest(cluster, data);
    cluster.killAndAwaitStale(dead.name());
    if (cluster.replicasInService() != data.replicas() - dead.blocks()) {
      throw new IOException("The repair began before " + dead.name() + " was declared dead.");
    }
    Usage usage =
        trial.measure(
            repair,
            () -> {
              cluster.declareDead(dead.name());
              cluster.awaitReplicas(data.replicas());
            });
    note(trial, repair, data, dead.blocks(), usage);
    client.verify();
  }

  private Workload sized(Trial trial, int times) {
    return fullSize.withFiles(times * trial.scaled(fullSize.files(), 2));
  }

  private static Client startAndLoad(Trial trial, Contender cluster, Workload data)
      throws IOException, InterruptedException {
    cluster.start();
    Client client = trial.clientOf(cluster, data);
    client.write(0, data.files());
    return client;
  }

  /** Returns the node that has gone. */
  private static String timeDrain(Trial trial, Figure figure, Contender cluster, Workload data)
      throws IOException, InterruptedException {
    cluster.awaitReplicas(data.replicas());
    Leaver node = fairest(cluster, data);
    // The harness loads the classes of these calls now, and not in the drain's time.
    cluster.exclude(List.of());
    cluster.stateOf(node.name());
    Usage usage = trial.measure(figure, () -> drain(cluster, List.of(), node.name()));
    note(trial, figure, data, node.blocks(), usage);
    switchOff(cluster, node.name(), data);
    return node.name();
  }

  private static void drain(Contender cluster, List<String> gone, String node)
      throws IOException, InterruptedException {
    List<String> excluded = new ArrayList<>(gone);
    excluded.add(node);
    cluster.exclude(excluded);
    Polling.until("the drain", () -> cluster.stateOf(node) == Contender.State.DECOMMISSIONED);
  }

  private static void switchOff(Contender cluster, String node, Workload data) throws IOException {
    long left = cluster.replicasInService();
    if (left < data.replicas()) {
      throw new IOException("The drain left " + left + " replicas of " + data.replicas() + ".");
    }
    cluster.kill(node);
  }

  /** Placement is random, so the node that is nearest to a fair share makes runs comparable. */
  private static Leaver fairest(Contender cluster, Workload data) throws IOException {
    Map.Entry<String, Long> node =
        Collections.min(
            cluster.replicas().entrySet().stream().filter(each -> each.getValue() > 0).toList(),
            Comparator.comparingDouble(each -> Math.abs(each.getValue() - data.fairShare())));
    return new Leaver(node.getKey(), node.getValue());
  }

  /** As for exactly a fair share, since one large block more or less is a twentieth of the work. */
  private static void note(Trial trial, Figure figure, Workload data, long blocks, Usage usage) {
    trial.note(figure, usage.seconds() * data.fairShare() / blocks, blocks, usage);
  }
}
