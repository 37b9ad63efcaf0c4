package io.ebbfs.namenode.namespace;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.NodeAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * What the namespace asks of blocks and nodes. In the other direction, they learn all that they
 * need from committed changes to the blocks table. Any thread may call, and no method blocks.
 */
public interface BlockLayer {
  /** Throws NOT_READY while the namenode is starting, and SAFE_MODE if an operator must act. */
  void checkWritable() throws EbbException;

  /** Throws NOT_READY while replicas that exist may not have been reported yet. */
  void checkStarted() throws EbbException;

  /**
   * Nodes for a new block, out of those that are {@code allowed}: at least the minimum.
   *
   * @param block the id that it will have, which decides its pools under a policy
   */
  List<NodeAddress> choosePipeline(
      BlockId block, int replication, int policy, long maxLength, Predicate<NodeId> allowed)
      throws EbbException;

  /** Where to read a block, best first. For an open block, that is its pipeline. */
  List<NodeAddress> locate(BlockId block);

  /** False for a moment after the edit that adds a block, and once it is deleted. */
  boolean knows(BlockId block);

  /**
   * Completes when the minimum number of nodes have reported {@code length} synced bytes of an open
   * or sealed block, or the block is gone. Otherwise it soon fails: with IN_PROGRESS while copies
   * are being made, with the reason if none can be, and else with NOT_READY.
   */
  CompletableFuture<Void> awaitMinimum(BlockId block, long length);

  /** Has an open block sealed without its writer, and keeps trying until it is. */
  void recover(BlockId block);

  CheckedBlock check(BlockId block);

  /** If not, there is no need to check blocks one by one for a loss. */
  boolean isAnyMissing();

  Capacity capacity();
}
