package io.ebbfs.namenode.blocks;

import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.PoolPolicy;
import io.ebbfs.namenode.nodes.Topology;
import io.ebbfs.proto.AdminState;
import java.util.List;

/**
 * The one judgement of a sealed block, which the scheduler, the drains, the trims, the forecast and
 * fsck share. Copies in flight have no part in it. Most counts are those of a {@link Standing}.
 *
 * @param floor the copies that it must have elsewhere while a holder is in maintenance
 * @param present good copies that no failure has taken and no operator was told to wipe
 * @param kept the copies that are staying or in maintenance
 * @param strayed whether too few of those are in the pools of its strict policy
 */
public record Health(
    Spread required,
    int floor,
    int readable,
    int present,
    Spread kept,
    Spread staying,
    Spread fresh,
    Spread vouched,
    boolean strayed) {

  public static Health of(Block block, Topology topology) {
    Spread required = block.terms().required(topology);
    int readable = 0;
    int present = 0;
    int vouched = 0;
    for (Replica replica : block.replicas()) {
      Standing standing = replica.standing();
      boolean canBeRead = standing.isAtLeast(Standing.READABLE);
      boolean released = replica.node().adminState() == AdminState.DECOMMISSIONED;
      readable += canBeRead ? 1 : 0;
      present += (canBeRead && !released) || replica.isInMaintenance() ? 1 : 0;
      vouched += standing == Standing.VOUCHED ? 1 : 0;
    }
    List<Datanode> keepers = block.keepers();
    Spread kept = Spread.over(keepers);
    boolean alike = kept.copies() == vouched;
    PoolPolicy policy = topology.policy(block.terms().policy());
    return new Health(
        required,
        floor(block.replication(), required.copies()),
        readable,
        present,
        kept,
        alike ? kept : Spread.over(block.holders(Standing.STAYING)),
        alike ? kept : Spread.over(block.holders(Standing.FRESH)),
        alike ? kept : Spread.over(block.holders(Standing.VOUCHED)),
        policy != null
            && policy.strict()
            && !Spread.over(keepers.stream().filter(policy::allows).toList()).meets(required));
  }

  public static int floor(int replication, int requiredCopies) {
    return Math.max(1, Math.min(2, Math.min(replication - 1, requiredCopies)));
  }

  public int inMaintenance() {
    return kept.copies() - staying.copies();
  }

  public boolean isMissing() {
    return readable == 0;
  }

  /** Failures, and not plans, have left it short. */
  public boolean hasLostCopies() {
    return present < required.copies() || (inMaintenance() > 0 && readable < floor);
  }

  public boolean isUnderReplicated() {
    return kept.copies() < required.copies() || (inMaintenance() > 0 && staying.copies() < floor);
  }

  /** It has its copies, but on too few racks or in the wrong pools. */
  public boolean isMisplaced() {
    return !isUnderReplicated() && (strayed || !kept.meets(required));
  }

  /** It needs nothing of any node that is leaving, in maintenance, stale or yet to report. */
  public boolean isSafe() {
    return vouched.meets(required);
  }
}
