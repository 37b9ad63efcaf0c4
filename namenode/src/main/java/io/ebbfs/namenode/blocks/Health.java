package io.ebbfs.namenode.blocks;

import io.ebbfs.namenode.nodes.Topology;

/**
 * The one judgement of a sealed block, which the scheduler, the drains, the trims and fsck share.
 * Copies in flight have no part in it. The counts are those of each {@link Standing}.
 */
public record Health(Spread required, int readable, Spread staying, Spread fresh, Spread vouched) {
  public static Health of(Block block, Topology topology) {
    int replication = block.replication();
    Spread required =
        new Spread(topology.requiredCopies(replication), topology.requiredRacks(replication));
    int readable = 0;
    int vouched = 0;
    for (Replica replica : block.replicas()) {
      Standing standing = replica.standing();
      readable += standing.isAtLeast(Standing.READABLE) ? 1 : 0;
      vouched += standing == Standing.VOUCHED ? 1 : 0;
    }
    Spread staying = Spread.over(block.holders(Standing.STAYING));
    return staying.copies() == vouched
        ? new Health(required, readable, staying, staying, staying)
        : new Health(
            required,
            readable,
            staying,
            Spread.over(block.holders(Standing.FRESH)),
            Spread.over(block.holders(Standing.VOUCHED)));
  }

  public boolean isMissing() {
    return readable == 0;
  }

  public boolean isUnderReplicated() {
    return staying.copies() < required.copies();
  }

  /** It has its copies, but on too few racks. */
  public boolean isMisplaced() {
    return !isUnderReplicated() && !staying.meets(required);
  }

  /** It needs nothing of any node that is leaving, stale or yet to report. */
  public boolean isSafe() {
    return vouched.meets(required);
  }
}
