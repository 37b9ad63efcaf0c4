package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Health;

/** How badly a block needs a copy, worst first. */
public enum Priority {
  ONE_LEFT,
  UNDER_A_THIRD,
  UNDER_REPLICATED,
  /**
   * A planned move of a block that has had one copy and needs another. Finishing those first lets a
   * drain of several nodes make even progress, which its rate and its ETA are read from.
   */
  BEGUN,
  /** A planned move of a block whose copies are all leaving. */
  ALL_LEAVING,
  PLANNED_MOVE,
  /** On too few racks, or outside the pools of a strict policy. */
  MISPLACED,
  /** It lacks nothing, but its policy's weights would have a copy in another pool. */
  OFF_WEIGHTS,
  BALANCING,
  /** Only paused drains want a copy, so it waits apart. */
  PAUSED,
  /** There is nothing to copy from, so it waits apart. */
  MISSING;

  /** For a block that lacks a copy: by those that can physically be read. */
  static Priority ofShort(Health health) {
    if (health.isMissing()) {
      return MISSING;
    } else if (!health.hasLostCopies()) {
      if (health.present() > health.required().copies()) {
        return BEGUN;
      }
      return health.kept().copies() == 0 ? ALL_LEAVING : PLANNED_MOVE;
    } else if (health.readable() == 1) {
      return ONE_LEFT;
    }
    return 3 * health.readable() < health.required().copies() ? UNDER_A_THIRD : UNDER_REPLICATED;
  }

  /** No limit, pause or rule about full disks holds back the repair of real loss. */
  boolean isRepair() {
    return compareTo(BEGUN) < 0 || this == MISSING;
  }

  /** The copy takes the place of another, and the block is whole without it. */
  boolean isOptional() {
    return this == OFF_WEIGHTS || this == BALANCING;
  }
}
