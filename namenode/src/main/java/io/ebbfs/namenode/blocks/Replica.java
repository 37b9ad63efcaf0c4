package io.ebbfs.namenode.blocks;

import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;

/** One node's copy of a block. */
public record Replica(Disk disk, State state) {
  /** What the namenode knows of the copy. */
  public enum State {
    GOOD,
    /** Corrupt, or shorter than the sealed length. */
    BAD,
    /** Counts as gone from the moment that its delete is decided. */
    DELETING,
    /**
     * The node should have it and has not said so: it is in the block's pipeline, it lost the
     * replica while leaving, or it listed it before going off for maintenance. This justifies
     * nothing, but keeps the block on that node's list.
     */
    UNCONFIRMED
  }

  public static Replica unconfirmedOn(Datanode node) {
    return new Replica(node.unknownDisk(), State.UNCONFIRMED);
  }

  public Datanode node() {
    return disk.node();
  }

  public Replica in(State next) {
    return new Replica(disk, next);
  }

  public Standing standing() {
    Datanode node = node();
    if (state != State.GOOD || disk.isGone() || node.isDead()) {
      return Standing.NONE;
    }
    if (!node.isStaying()) {
      // Unlike another silent node, one in maintenance is known to be off.
      return node.isInMaintenance() && !node.isLive() ? Standing.NONE : Standing.READABLE;
    }
    if (!node.isLive()) {
      return Standing.STAYING;
    }
    return node.isReported() ? Standing.VOUCHED : Standing.FRESH;
  }

  /** Whether its node is on or off, it holds off repair until the window ends. */
  public boolean isInMaintenance() {
    Datanode node = node();
    if (!node.isInMaintenance() || disk.isGone()) {
      return false;
    }
    return state == State.GOOD
        || (state == State.UNCONFIRMED
            && !node.isEnteringMaintenance()
            && !node.isBlockListKnown());
  }
}
