package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;

import io.ebbfs.namenode.replication.MonitorCore;

/**
 * How a simulated cluster behaves.
 *
 * @param chunkReplicas how many replicas a chunk of a full report lists
 * @param turnBudget how many blocks the monitor looks at in each part of a turn
 * @param deleteNanos how long a datanode typically takes to get to a delete
 * @param commitNanos how long the namenode typically takes to commit an edit
 */
record Setup(int chunkReplicas, int turnBudget, long deleteNanos, long commitNanos) {
  static final Setup USUAL = new Setup(10_000, MonitorCore.BUDGET, MILLISECOND, MILLISECOND);
}
