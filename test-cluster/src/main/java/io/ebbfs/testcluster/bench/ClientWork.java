package io.ebbfs.testcluster.bench;

import io.ebbfs.testcluster.bench.Client.Call;
import io.ebbfs.testcluster.bench.Client.Latency;
import io.ebbfs.testcluster.bench.report.Figure;
import io.ebbfs.testcluster.bench.report.Usage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Experiments in which one client has an idle cluster to itself. */
final class ClientWork {
  private static final int STREAM_MIB = 1024;
  private static final int WARM_UP_STREAMS = 2;
  private static final int WARM_UP_PREADS = 30_000;
  private static final int PREADS = 10_000;
  private static final int WARM_UP_ROUNDS = 4;
  private static final int HUNDREDS_PER_ROUND = 100;
  private static final List<Figure> OPERATIONS =
      List.of(Figure.MKDIR, Figure.CREATE, Figure.STAT, Figure.LIST, Figure.RENAME, Figure.DELETE);

  private ClientWork() {}

  /** Nothing is deleted between the writes, as that work would fall into the next one's time. */
  static void streams(Trial trial) throws IOException, InterruptedException {
    long mib = trial.scaled(STREAM_MIB, 1);
    Workload data = new Workload(WARM_UP_STREAMS + 1, mib << 20, 1);
    Client client = start(trial, HdfsTuning.STREAMS, data);
    client.write(0, WARM_UP_STREAMS);
    Usage write =
        trial.noteRate(Figure.STREAM_WRITE, mib, () -> client.write(WARM_UP_STREAMS, data.files()));
    trial.note(Figure.STREAM_WRITE_CPU, write.allCpuSeconds(), mib, null);
    client.verify();
    client.scan();
    trial.noteRate(Figure.STREAM_READ, data.files() * mib, client::scan);
  }

  /** Apart from the streams, whose large buffers would slow HDFS here. */
  static void positionalReads(Trial trial) throws IOException, InterruptedException {
    Workload data = new Workload(1, (long) trial.scaled(STREAM_MIB, 1) << 20, 1);
    Client client = start(trial, HdfsTuning.CALLS, data);
    client.write(0, 1);
    client.choose(Call.PAGE_READS);
    client.callInTurn(trial.scaled(WARM_UP_PREADS, 100));
    List<Latency> reads = new ArrayList<>();
    int count = trial.scaled(PREADS, 100);
    Usage usage = trial.measure(Figure.PREAD_P50, () -> reads.add(client.callInTurn(count)));
    trial.note(Figure.PREAD_P50, reads.get(0).p50() * 1e6, count, usage);
    trial.note(Figure.PREAD_P99, reads.get(0).p99() * 1e6, count, null);
    client.verify();
  }

  static void metadata(Trial trial) throws IOException, InterruptedException {
    Client client = start(trial, HdfsTuning.CALLS, Workload.SMALL);
    int count = 100 * trial.scaled(HUNDREDS_PER_ROUND, 1);
    for (int round = 1; round <= WARM_UP_ROUNDS; round++) {
      for (Figure operation : OPERATIONS) {
        client.repeat(nameOf(operation), round, count);
      }
    }
    for (Figure operation : OPERATIONS) {
      trial.noteRate(operation, 2L * count, () -> client.repeat(nameOf(operation), 0, 2 * count));
    }
  }

  private static String nameOf(Figure operation) {
    return operation.name().toLowerCase(Locale.ROOT);
  }

  private static Client start(Trial trial, HdfsTuning tuning, Workload data)
      throws IOException, InterruptedException {
    Contender cluster = trial.cluster(tuning);
    cluster.start();
    return trial.clientOf(cluster, data);
  }
}
