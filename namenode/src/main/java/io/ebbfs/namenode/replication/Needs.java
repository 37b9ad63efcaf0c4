package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.nodes.PoolPolicy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says what a sealed block needs next. The order of the cases is the policy. */
final class Needs {
  private final NodeTable nodes;
  private final Throttles throttles;
  private final Moves moves;

  Needs(Ledger ledger) {
    this.nodes = ledger.nodes();
    this.throttles = ledger.throttles();
    this.moves = ledger.moves();
  }

  /**
   * Null if it needs no copy.
   *
   * @param waiting the drains that the block concerns, which count on no stale or maintenance copy
   */
  @Nullable Need of(Block block, Health health, List<Drain> waiting) {
    Spread required = health.required();
    boolean evacuated = false;
    boolean needsFloor = health.inMaintenance() > 0;
    for (Drain drain : waiting) {
      evacuated |= drain.isEvacuation();
      needsFloor |= !drain.isEvacuation();
    }
    boolean shortForDrain = evacuated && !health.fresh().meets(required);
    boolean belowFloor = needsFloor && health.fresh().copies() < health.floor();
    if (shortForDrain || belowFloor) {
      Priority priority = Priority.ofShort(health);
      List<Datanode> keepers = block.holders(Standing.FRESH);
      Pacing ofDrains = shortForDrain ? throttles.forEvacuating(waiting) : null;
      if (priority.isRepair()) {
        return new Need(priority, Pacing.NONE, keepers);
      } else if (belowFloor) {
        return planned(priority, keepers);
      }
      return ofDrains == null
          ? new Need(Priority.PAUSED, Pacing.NONE, keepers)
          : new Need(priority, ofDrains, keepers);
    }
    if (health.kept().copies() < required.copies()) {
      return new Need(Priority.ofShort(health), Pacing.NONE, block.keepers());
    }
    PoolPolicy policy = nodes.topology().policy(block.terms().policy());
    if (policy != null && health.strayed()) {
      return planned(Priority.MISPLACED, block.keepers().stream().filter(policy::allows).toList());
    }
    if (!health.kept().meets(required)) {
      return planned(Priority.MISPLACED, block.keepers());
    }
    return isAtRest(block, health) ? optional(block, policy) : null;
  }

  /** Whether one copy more would lead to exactly one trim. */
  static boolean isAtRest(Block block, Health health) {
    return health.vouched().copies() == block.replication()
        && health.kept().copies() == block.replication();
  }

  private @Nullable Need optional(Block block, @Nullable PoolPolicy policy) {
    if (moves.isDue(block)) {
      return planned(Priority.BALANCING, block.keepers());
    }
    return policy == null
            || policy.lacking(block.id(), block.replication(), block.keepers()).isEmpty()
        ? null
        : planned(Priority.OFF_WEIGHTS, block.keepers());
  }

  private Need planned(Priority priority, List<Datanode> keepers) {
    return new Need(priority, throttles.forOtherMoves(), keepers);
  }
}
