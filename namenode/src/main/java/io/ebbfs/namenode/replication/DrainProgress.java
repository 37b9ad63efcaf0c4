package io.ebbfs.namenode.replication;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.rows.DrainTally;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.Optional;

/**
 * One node that is leaving or entering maintenance, as the monitor's counters have it.
 *
 * @param counted false while the node's blocks are still being gone through
 * @param firstUnsafe one of the blocks that are left
 */
public record DrainProgress(
    NodeRow row,
    boolean counted,
    Total left,
    DrainTally tally,
    long blocksToVerify,
    long onlyOnLeavingNodes,
    long openBlocks,
    List<Obstacle> obstacles,
    Optional<BlockId> firstUnsafe) {

  /** Why some of the blocks cannot move, and the first few of them. */
  public record Obstacle(Blocked.Reason reason, long blocks, List<BlockId> examples) {}
}
