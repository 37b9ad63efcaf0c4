package io.ebbfs.namenode.replication;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.blocks.Terms;

/**
 * The totals on which a drain is granted or refused.
 *
 * @param blocks every block once, by its terms
 * @param anyShort whether a block lacks copies, or it is too early to tell
 */
public record Census(
    ImmutableMap<NodeId, NodeCensus> nodes,
    ImmutableSortedMap<Terms, Total> blocks,
    boolean anyShort) {
  public NodeCensus of(NodeId node) {
    return nodes.getOrDefault(node, NodeCensus.UNSEEN);
  }
}
