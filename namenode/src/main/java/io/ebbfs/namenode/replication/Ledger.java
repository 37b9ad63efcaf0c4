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
    Verifications verifications,
    Inquiries inquiries,
    Throttles throttles,
    Moves moves,
    Tally tally) {

  static Ledger blank(MonitorTime time, Timing timing, int defaultReplication, Outbox outbox) {
    NodeTable nodes = new NodeTable(defaultReplication);
    SafeMode safeMode = new SafeMode();
    Sessions sessions = new Sessions(time, timing);
    BlockMap blocks = new BlockMap(nodes);
    Drains drains = new Drains();
    return new Ledger(
        time,
        nodes,
        blocks,
        safeMode,
        sessions,
        new Sweeps(),
        drains,
        new OpenBlocks(sessions, safeMode, time, outbox),
        new NeededReplications(),
        new PendingReplications(nodes, sessions, time),
        new CopyFailures(time),
        new Invalidations(sessions),
        new Verifications(blocks, drains, sessions),
        new Inquiries(),
        new Throttles(time),
        new Moves(),
        new Tally());
  }
}
