package io.ebbfs.testcluster.bench;

import io.ebbfs.testcluster.bench.Client.Call;
import io.ebbfs.testcluster.bench.Client.Latency;
import io.ebbfs.testcluster.bench.report.Figure;
import io.ebbfs.testcluster.bench.report.Usage;
import java.io.IOException;

/** One client lists and deletes a directory of a million entries, and another is watched. */
final class WideDirectory {
  private static final int ENTRIES = 1_000_000;
  private static final int WARM_UP_CALLS = 10_000;
  private static final int WATCH_MILLIS = 8000;
  private static final Workload BYSTANDERS_FILES = Workload.SMALL.withFiles(100);

  private WideDirectory() {}

  static void listAndDelete(Trial trial) throws IOException, InterruptedException {
    int entries = trial.scaled(ENTRIES, 100);
    int watchMillis = trial.scaled(WATCH_MILLIS, 1500);
    Contender cluster = trial.cluster(HdfsTuning.CALLS);
    cluster.start();
    Client bystander = trial.clientOf(cluster, BYSTANDERS_FILES);
    bystander.write(0, BYSTANDERS_FILES.files());
    Client owner = trial.client(Usage.SECOND_CLIENT);
    owner.connect(cluster);
    owner.fillWideDirectory(entries);
    bystander.choose(Call.NAMENODE_CALLS);
    bystander.warmUp(trial.scaled(WARM_UP_CALLS, 100));

    trial.noteLatency(
        Figure.WIDE_CALM, Latency::longest, bystander, () -> Thread.sleep(watchMillis));
    trial.noteLatency(
        Figure.WIDE_LIST_STALL,
        Latency::longest,
        bystander,
        () -> time(trial, Figure.WIDE_LIST, entries, () -> owner.listWideDirectory(entries)));
    trial.noteLatency(
        Figure.WIDE_DELETE_STALL,
        Latency::longest,
        bystander,
        () -> {
          time(trial, Figure.WIDE_DELETE, entries, owner::deleteWideDirectory);
          // The entries are reclaimed after the call has returned.
          Thread.sleep(2L * watchMillis);
        });
    bystander.verify();
  }

  private static void time(Trial trial, Figure figure, int entries, Meter.Phase phase)
      throws IOException, InterruptedException {
    long began = System.nanoTime();
    phase.run();
    trial.note(figure, Meter.secondsSince(began), entries, null);
  }
}
