package io.ebbfs.namenode.replication;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.proto.rows.InventoryRow;

/** What the core asks of the world. No method blocks or calls back into the core. */
public interface Outbox {
  /** What is asked from now on rests on the rows of this epoch, and holds in no later one. */
  default void epochBegan(long epoch) {}

  /** Journal this length for an open block. Asked again until the edit arrives. */
  void seal(BlockId block, long length);

  /**
   * Journal that a node is decommissioned or in maintenance. Asked again until the edit arrives.
   */
  void proved(Proof proof);

  /** Journal one page of what a node holds as it enters maintenance. Page 0 begins a new list. */
  void inventory(NodeId node, int page, InventoryRow blocks);

  /** Journal that the balancer's run is over. Asked again until the edit arrives. */
  void balanced(String outcome);

  /** Journal whether a node is dead. Asked again until the edit arrives. */
  void markDead(NodeId node, boolean dead);

  /** Journal that the namespace is older than its datanodes. */
  void outOfDate(String evidence);

  /** A line for the log. */
  void notice(String sentence);
}
