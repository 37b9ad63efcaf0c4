package io.ebbfs.namenode.nodes;

/**
 * The facts about a cluster that decide what a block needs.
 *
 * @param nodes those that are staying and not dead
 * @param racks the racks of those nodes
 */
public record Topology(int nodes, int racks, int defaultReplication) {
  /** A replication above both the default and the cluster's size asks only for the larger. */
  public int requiredCopies(int replication) {
    return Math.min(replication, Math.max(defaultReplication, nodes));
  }

  public int requiredRacks(int replication) {
    return Math.min(2, Math.min(replication, racks));
  }
}
