package io.ebbfs.testcluster.bench;

import io.ebbfs.testcluster.bench.driver.Layout;

/** Files of one length, and how many threads write them. */
record Workload(int files, long fileBytes, int threads) {
  static final Workload SMALL = new Workload(10_000, 64 << 10, 16);
  static final Workload LARGE = new Workload(32, 128 << 20, 2);

  Workload withFiles(int count) {
    return new Workload(count, fileBytes, threads);
  }

  long replicas() {
    return Layout.REPLICATION * (long) files * ((fileBytes - 1) / Layout.BLOCK_BYTES + 1);
  }

  /** The replicas of one datanode, if they were spread evenly. */
  double fairShare() {
    return (double) replicas() / Contender.DATANODES;
  }
}
