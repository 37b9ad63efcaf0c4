package io.ebbfs.namenode.replication;

/** Whether a node could take a block's next copy, or else the first thing that rules it out. */
public enum Candidacy {
  COULD_TAKE,
  RECEIVING,
  HAS_ONE,
  LEAVING,
  DECOMMISSIONED,
  IN_MAINTENANCE,
  READ_ONLY,
  DEAD,
  STALE,
  POOL_PENDING,
  OUTSIDE_STRICT_POLICY,
  OWES_A_DELETE,
  WRONG_RACK,
  NO_ROOM,
  OVER_FILL_LIMIT,
  FAILED_BEFORE,
  /** The copy only evens out fill or weights, and this node would not help with that. */
  NO_BETTER_PLACE
}
