package io.ebbfs.namenode.replication;

/** What is being done about a block. Those that an operator can help come first. */
public enum Stage {
  BLOCKED,
  PAUSED,
  HELD_BY_A_LIMIT,
  COPYING,
  QUEUED,
  SEALING,
  VERIFYING,
  /** It lacks nothing, but cannot be spread as its policy's weights ask. */
  OFF_WEIGHTS,
  BEING_WRITTEN,
  WHOLE;

  public boolean waits() {
    return compareTo(OFF_WEIGHTS) < 0;
  }
}
