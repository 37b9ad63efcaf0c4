package io.ebbfs.namenode.nodes;

import io.ebbfs.proto.DiskStatus;

/** One disk of a datanode. A disk that goes and comes back is a new one here. */
public final class Disk {
  private final int index;
  private final Datanode node;
  private final Window sending = new Window();
  private final Window receiving = new Window();
  private volatile DiskStatus status;
  private volatile long heldBytes;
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

  /** What it holds and has room for. On a shared disk, that leaves out what others use. */
  public long spaceBytes() {
    DiskStatus now = status;
    return now.getUsedBytes() + now.getRemainingBytes();
  }

  /** What it can take before its used bytes pass that share of its space. */
  public long roomBelow(double maxFill) {
    DiskStatus now = status;
    long space = now.getUsedBytes() + now.getRemainingBytes();
    return Math.max(0, now.getRemainingBytes() - (long) ((1 - maxFill) * space));
  }

  /** The bytes of its sealed replicas, but for those whose delete is decided. */
  public long heldBytes() {
    return heldBytes;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the monitor writes.
  public void addHeld(long bytes) {
    heldBytes += bytes;
  }

  /** From 0 for empty to 1 for full, once the trims that are under way are done. */
  public double fill() {
    return (double) heldBytes / Math.max(1, spaceBytes());
  }

  /** Its datanode has said that it failed, or no longer lists it. */
  public boolean isGone() {
    return gone;
  }

  void markGone() {
    gone = true;
  }
}
