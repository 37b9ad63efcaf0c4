package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.nodes.NodeTable;

/** The monitor's books. They only record; the classes that are given a ledger act on it. */
record Ledger(
    MonitorTime time,
    NodeTable nodes,
    BlockMap blocks,
    SafeMode safeMode,
    Sessions sessions,
    Sweeps sweeps,
    Drains drains,
    OpenBlocks openBlocks,
    NeededReplications needed,
    PendingReplications pending,
    CopyFailures failures,
    Invalidations invalidations,
    Tally tally) {

  static Ledger blank(MonitorTime time, Timing timing, int defaultReplication, Outbox outbox) {
    NodeTable nodes = new NodeTable(defaultReplication);
    SafeMode safeMode = new SafeMode();
    Sessions sessions = new Sessions(time, timing);
    return new Ledger(
        time,
        nodes,
        new BlockMap(nodes),
        safeMode,
        sessions,
        new Sweeps(),
        new Drains(),
        new OpenBlocks(sessions, safeMode, time, outbox),
        new NeededReplications(),
        new PendingReplications(sessions, time),
        new CopyFailures(time),
        new Invalidations(sessions),
        new Tally());
  }
}
