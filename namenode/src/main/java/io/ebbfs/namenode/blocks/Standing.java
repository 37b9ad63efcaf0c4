package io.ebbfs.namenode.blocks;

/** What a replica can be counted on for. Each standing includes those before it. */
public enum Standing {
  /** Bad, being deleted, unconfirmed, or on a failed disk or a node that is dead or off. */
  NONE,
  /** Good, and on a node that is not dead. */
  READABLE,
  /** Its node is staying, so it holds off repair. */
  STAYING,
  /** Its node is not stale, so a drain need not replace it. */
  FRESH,
  /** Its node has reported in full, so it can justify a trim or a proof. */
  VOUCHED;

  public boolean isAtLeast(Standing other) {
    return compareTo(other) >= 0;
  }
}
