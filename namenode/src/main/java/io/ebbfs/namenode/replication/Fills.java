package io.ebbfs.namenode.replication;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import java.util.List;

/**
 * How full the nodes are that the balancer evens out: those that get new replicas, but for pools of
 * weight 0. A fill is the share of a node's capacity that its blocks take. Its free space would be
 * no measure, as that swings with reservations and lags behind deletes.
 */
record Fills(ImmutableList<Datanode> nodes, double mean) {
  static Fills of(NodeTable table) {
    ImmutableList<Datanode> reported =
        table.targets().stream()
            .filter(node -> node.isReported() && space(node) > 0)
            .collect(toImmutableList());
    ImmutableList<Datanode> weighted =
        reported.stream()
            .filter(node -> table.poolRow(node.pool()).getWeight() > 0)
            .collect(toImmutableList());
    ImmutableList<Datanode> nodes = weighted.isEmpty() ? reported : weighted;
    long space = nodes.stream().mapToLong(Fills::space).sum();
    return new Fills(
        nodes, (double) nodes.stream().mapToLong(Fills::held).sum() / Math.max(1, space));
  }

  /** How far above the mean the node would be with so many more bytes. */
  double excess(Datanode node, long moreBytes) {
    return (double) (held(node) + moreBytes) / Math.max(1, space(node)) - mean;
  }

  List<Datanode> furtherThan(double distance) {
    return nodes.stream().filter(node -> Math.abs(excess(node, 0)) > distance).toList();
  }

  /** The least that must move for no node to be further from the mean. */
  long bytesBeyond(double distance) {
    double over = 0;
    double under = 0;
    for (Datanode node : nodes) {
      over += Math.max(0, excess(node, 0) - distance) * space(node);
      under += Math.max(0, -excess(node, 0) - distance) * space(node);
    }
    return (long) Math.max(over, under);
  }

  private static long held(Datanode node) {
    return node.disks().stream().mapToLong(Disk::heldBytes).sum();
  }

  private static long space(Datanode node) {
    return node.disks().stream().mapToLong(disk -> disk.status().getCapacityBytes()).sum();
  }
}
