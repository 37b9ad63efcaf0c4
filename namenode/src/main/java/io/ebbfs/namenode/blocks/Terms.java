package io.ebbfs.namenode.blocks;

import io.ebbfs.namenode.nodes.Topology;
import java.util.Comparator;

/**
 * What a block's file asks for it.
 *
 * @param policy the id of its pool policy, or 0
 */
public record Terms(int replication, int policy) implements Comparable<Terms> {
  private static final Comparator<Terms> ORDER =
      Comparator.comparingInt(Terms::replication).thenComparingInt(Terms::policy);

  public Spread required(Topology topology) {
    return new Spread(
        topology.requiredCopies(replication), topology.requiredRacks(replication, policy));
  }

  @Override
  public int compareTo(Terms other) {
    return ORDER.compare(this, other);
  }
}
