package io.ebbfs.testcluster.sim;

/** What the simulator holds the namenode to. */
enum Check {
  /** A decommissioned node's blocks are whole on staying nodes that have just answered. */
  NO_EARLY_DECOMMISSION,
  /** A replica goes only if its block was deleted, or is whole on nodes that have just answered. */
  NO_UNSAFE_DELETE,
  /** Replicas go only to staying nodes that owe no delete of that block. */
  NO_WRONG_TARGET,
  /** A seal cuts off no acknowledged byte that a member still has, and adds none that none has. */
  NO_WRONG_SEAL,
  /** A writer goes on from a block only once the minimum number of nodes have synced it. */
  ACKNOWLEDGED_IS_DURABLE,
  /** An acknowledged block is lost only to as many faults as it was promised copies. */
  NO_LOSS,
  /** Once faults stop, all work ends with each block as it should be. */
  CONVERGENCE,
  /** No exception escapes. */
  NO_CRASH
}
