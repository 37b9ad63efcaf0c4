package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Spread;
import org.jspecify.annotations.Nullable;

/** How badly a block needs a copy, worst first, by the copies that can physically be read. */
enum Priority {
  ONE_LEFT,
  UNDER_A_THIRD,
  UNDER_REPLICATED,
  /** A planned move of a block whose copies are all leaving. */
  ALL_LEAVING,
  PLANNED_MOVE,
  MISPLACED,
  /** There is nothing to copy from, so it waits apart. */
  MISSING;

  /**
   * Null if the block needs no copy.
   *
   * @param drained whether a drain waits for the block, and so cannot count on a stale copy
   */
  static @Nullable Priority of(Health health, boolean drained) {
    Spread counted = drained ? health.fresh() : health.staying();
    int required = health.required().copies();
    if (counted.meets(health.required())) {
      return null;
    } else if (health.isMissing()) {
      return MISSING;
    } else if (health.readable() < required) {
      if (health.readable() == 1) {
        return ONE_LEFT;
      }
      return 3 * health.readable() < required ? UNDER_A_THIRD : UNDER_REPLICATED;
    } else if (health.staying().copies() == 0) {
      return ALL_LEAVING;
    }
    return drained || counted.copies() < required ? PLANNED_MOVE : MISPLACED;
  }
}
