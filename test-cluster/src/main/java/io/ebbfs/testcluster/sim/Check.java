package io.ebbfs.testcluster.sim;

/** What the simulator holds the namenode to. */
enum Check {
  /** A decommissioned node's blocks are whole on staying nodes that have just answered. */
  NO_EARLY_DECOMMISSION,
  /** A node enters maintenance only once its blocks have their floor on such nodes. */
  NO_EARLY_MAINTENANCE,
  /** A yes to ok-to-stop or safe-to-remove is true of the disks, and still so at a removal. */
  NO_FALSE_VERDICT,
  /** A drain that is to verify relies only on copies that were read again since it was asked to. */
  NO_UNREAD_WITNESS,
  /** A replica goes only if its block was deleted, or is whole on nodes that have just answered. */
  NO_UNSAFE_DELETE,
  /**
   * Replicas go only to NORMAL nodes, in an active and allowed pool, that owe no delete of them.
   */
  NO_WRONG_TARGET,
  /** Only the repair of real loss may take a disk past the limit. */
  NO_OVERFILL,
  /** A seal cuts off no acknowledged byte that a member still has, and adds none that none has. */
  NO_WRONG_SEAL,
  /** A writer goes on from a block only once the minimum number of nodes have synced it. */
  ACKNOWLEDGED_IS_DURABLE,
  /** An acknowledged block is lost only to as many faults as it was promised copies. */
  NO_LOSS,
  /** A namenode gives no answer once its successor has taken over. */
  NO_STALE_ANSWER,
  /** A node that has seen an epoch begins no copy or delete that was decided in an earlier one. */
  NO_STALE_COMMAND,
  /** Once faults stop, all work ends with each block as it should be. */
  CONVERGENCE,
  /** No exception escapes. */
  NO_CRASH
}
