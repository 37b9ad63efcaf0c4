package io.ebbfs.testcluster.bench;

import io.ebbfs.testcluster.bench.report.Figure;
import io.ebbfs.testcluster.bench.report.Usage;
import java.io.IOException;

/** What a newcomer waits for: a blank cluster, and a first command. */
final class Starts {
  private static final int LISTINGS = 3;

  private Starts() {}

  static void clusterAndCommand(Trial trial) throws IOException, InterruptedException {
    Contender cluster = trial.cluster(HdfsTuning.START);
    Client client = trial.client(Usage.CLIENT);
    Usage start =
        trial.measure(
            Figure.FIRST_WRITE,
            () -> {
              cluster.start();
              client.connect(cluster);
              client.use(new Workload(1, 1, 1));
              client.write(0, 1);
            });
    trial.note(Figure.FIRST_WRITE, start.seconds(), 1, start);
    client.verify();

    listRoot(cluster);
    for (int i = 0; i < LISTINGS; i++) {
      Usage usage = trial.measure(Figure.LS, () -> listRoot(cluster));
      trial.note(Figure.LS, usage.seconds(), 1, usage);
    }
  }

  private static void listRoot(Contender cluster) throws IOException, InterruptedException {
    String listing = cluster.listRoot();
    if (!listing.contains("/load")) {
      throw new IOException("The root was listed as:\n" + listing);
    }
  }
}
