package io.ebbfs.namenode.nodes;

import io.ebbfs.proto.DiskStatus;

/** One disk of a datanode. A disk that goes and comes back is a new one here. */
public final class Disk {
  private final int index;
  private final Datanode node;
  private final Window sending = new Window();
  private final Window receiving = new Window();
  private volatile DiskStatus status;
  private volatile long doomedBytes;
  private volatile boolean gone;

  Disk(int index, Datanode node, DiskStatus status) {
    this.index = index;
    this.node = node;
    this.status = status;
  }

  /** Stands for the disk in the compact tables. */
  public int index() {
    return index;
  }

  public Datanode node() {
    return node;
  }

  public String id() {
    return status.getId();
  }

  public DiskStatus status() {
    return status;
  }

  public void setStatus(DiskStatus status) {
    this.status = status;
  }

  public Window sending() {
    return sending;
  }

  public Window receiving() {
    return receiving;
  }

  /** The room that is left once the copies on their way have come. */
  public long unpromisedBytes() {
    return status.getRemainingBytes() - receiving.bytes();
  }

  /** From 0 for empty to 1 for full, once the trims that are under way are done. */
  public double fill() {
    DiskStatus now = status;
    return (double) (now.getUsedBytes() - doomedBytes)
        / Math.max(1, now.getUsedBytes() + now.getRemainingBytes());
  }

  /** Counts replicas in or out of those whose delete is decided. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the monitor writes.
  public void addDoomed(long bytes) {
    doomedBytes += bytes;
  }

  /** Its datanode has said that it failed, or no longer lists it. */
  public boolean isGone() {
    return gone;
  }

  void markGone() {
    gone = true;
  }
}
