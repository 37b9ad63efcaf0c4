package io.ebbfs.testcluster.bench;

import static io.ebbfs.testcluster.bench.report.Side.COPY;
import static io.ebbfs.testcluster.bench.report.Side.EBB;
import static io.ebbfs.testcluster.bench.report.Side.HDFS;

import io.ebbfs.testcluster.bench.report.Side;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What is done with one fresh cluster.
 *
 * @param loadsOnce it does all the runs in one trial, as its load is too slow to repeat
 */
record Experiment(String name, List<Side> sides, boolean loadsOnce, Steps steps) {
  private static final List<Side> ALL_SIDES = List.of(EBB, HDFS, COPY);
  private static final List<Side> BOTH = List.of(EBB, HDFS);
  private static final List<Side> EBB_ALONE = List.of(EBB);

  static final List<Experiment> ALL =
      List.of(
          new Experiment("small.drain", ALL_SIDES, false, Drains.SMALL::loadDrainAndRead),
          new Experiment("small.repair", EBB_ALONE, false, Drains.SMALL::repairAfterDeath),
          new Experiment("large.drain", ALL_SIDES, false, Drains.LARGE::loadDrainAndRead),
          new Experiment("large.repair", EBB_ALONE, false, Drains.LARGE::repairAfterDeath),
          new Experiment("io.stream", BOTH, false, ClientWork::streams),
          new Experiment("io.pread", BOTH, false, ClientWork::positionalReads),
          new Experiment("meta", BOTH, false, ClientWork::metadata),
          new Experiment("million", BOTH, true, FullNamenode::million),
          new Experiment("start", BOTH, false, Starts::clusterAndCommand),
          new Experiment("growth.drain", EBB_ALONE, false, Drains.SMALL::drainTenfold),
          new Experiment("growth.files", EBB_ALONE, true, FullNamenode::tenMillion),
          new Experiment("growth.directory", EBB_ALONE, false, WideDirectory::listAndDelete));

  interface Steps {
    void run(Trial trial) throws IOException, InterruptedException;
  }

  /** The experiment at a tenth of the size that this one is judged against, if there is one. */
  Optional<Experiment> tenth() {
    String tenth = Map.of("growth.drain", "small.drain", "growth.files", "million").get(name);
    return ALL.stream().filter(other -> other.name.equals(tenth)).findAny();
  }

  Experiment forEbbAlone() {
    return new Experiment(name, EBB_ALONE, loadsOnce, steps);
  }

  boolean isIn(String group) {
    return name.equals(group) || name.startsWith(group + ".");
  }
}
