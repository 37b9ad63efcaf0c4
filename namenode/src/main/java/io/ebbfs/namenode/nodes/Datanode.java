package io.ebbfs.namenode.nodes;

import com.google.common.collect.ImmutableList;
import io.ebbfs.common.NodeId;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.rows.NodeRow;

/** One datanode: its journaled row, and what its heartbeats have said since the namenode began. */
public final class Datanode {
  private final NodeId id;
  private final Disk unknownDisk;
  private volatile NodeRow row;
  private volatile Liveness liveness;
  private volatile boolean reported;
  private volatile ImmutableList<Disk> disks = ImmutableList.of();
  private volatile Registration registration = Registration.getDefaultInstance();
  private boolean blockListKnown;
  private int failedDisks;

  Datanode(NodeId id, NodeRow row, int unknownDiskIndex) {
    this.id = id;
    this.row = row;
    this.liveness = row.getDead() ? Liveness.DEAD : Liveness.STALE;
    this.unknownDisk = new Disk(unknownDiskIndex, this, DiskStatus.getDefaultInstance());
  }

  public NodeId id() {
    return id;
  }

  public NodeRow row() {
    return row;
  }

  public void setRow(NodeRow row) {
    this.row = row;
    forgetIfWrittenOff();
  }

  public NodeAddress address() {
    return row.getAddress();
  }

  public boolean isAt(NodeAddress other) {
    NodeAddress own = address();
    return own.getHost().equals(other.getHost()) && own.getPort() == other.getPort();
  }

  public String name() {
    return address().getName();
  }

  public String rack() {
    return address().getRack();
  }

  public AdminState adminState() {
    return row.getAdminState();
  }

  public String pool() {
    return Pool.nameOf(address());
  }

  /** As far as its own state goes; its pool may be pending. */
  public boolean takesReplicas() {
    return adminState() == AdminState.NORMAL;
  }

  /** Its copies can justify a trim or a proof. */
  public boolean isStaying() {
    return takesReplicas() || adminState() == AdminState.READ_ONLY;
  }

  public boolean isLeaving() {
    return adminState() == AdminState.DECOMMISSION_INPROGRESS;
  }

  /** It may be off, and is expected back with all that it holds. */
  public boolean isInMaintenance() {
    AdminState state = adminState();
    return (state == AdminState.ENTERING_MAINTENANCE || state == AdminState.IN_MAINTENANCE)
        && !isBarred();
  }

  public boolean isEnteringMaintenance() {
    return adminState() == AdminState.ENTERING_MAINTENANCE && !isBarred();
  }

  /** It may have no session. */
  public boolean isBarred() {
    return row.getReplaced() || row.getShutOut() || adminState() == AdminState.REMOVED;
  }

  public Liveness liveness() {
    return liveness;
  }

  public void setLiveness(Liveness liveness) {
    this.liveness = liveness;
    forgetIfWrittenOff();
  }

  public boolean isLive() {
    return liveness == Liveness.LIVE;
  }

  public boolean isDead() {
    return liveness == Liveness.DEAD;
  }

  /** Not expected back, and no drain needs to know what it held. */
  public boolean isWrittenOff() {
    return isDead() && !isLeaving() && (isBarred() || adminState() == AdminState.DECOMMISSIONED);
  }

  /** From that moment its replicas may be struck from the map, whatever the next edit says. */
  private void forgetIfWrittenOff() {
    blockListKnown &= !isWrittenOff();
  }

  /** Each disk has sent a full report since the node last connected or returned to service. */
  public boolean isReported() {
    return reported;
  }

  public void setReported(boolean reported) {
    this.reported = reported;
    blockListKnown |= reported;
  }

  /** The block map has, or had when the node fell silent, all that the node holds. */
  public boolean isBlockListKnown() {
    return blockListKnown;
  }

  public void forgetBlockList() {
    blockListKnown = false;
  }

  /** Of the process that connected last. */
  public String runId() {
    return registration.getRunId();
  }

  /** Of the same process, or blank. */
  public Registration registration() {
    return registration;
  }

  public void setRegistration(Registration registration) {
    this.registration = registration;
  }

  /** Those in service. */
  public ImmutableList<Disk> disks() {
    return disks;
  }

  void setDisks(ImmutableList<Disk> disks) {
    this.disks = disks;
  }

  /** As its last heartbeat had it. */
  public int failedDisks() {
    return failedDisks;
  }

  public void setFailedDisks(int failedDisks) {
    this.failedDisks = failedDisks;
  }

  /** Stands in for the disk of a replica that the node should have but has not reported. */
  public Disk unknownDisk() {
    return unknownDisk;
  }

  public int copiesSending() {
    int copies = 0;
    for (Disk disk : disks) {
      copies += disk.sending().copies();
    }
    return copies;
  }

  /** Copies on their way are left out: each ends soon, and may yet fail. */
  public boolean hasRoom(long bytes, double maxFill) {
    return disks.stream().anyMatch(disk -> disk.roomBelow(maxFill) >= bytes);
  }

  public Capacity capacity() {
    Capacity.Builder sum = Capacity.newBuilder();
    for (Disk disk : disks) {
      DiskStatus status = disk.status();
      sum.setCapacityBytes(sum.getCapacityBytes() + status.getCapacityBytes())
          .setUsedBytes(sum.getUsedBytes() + status.getUsedBytes())
          .setRemainingBytes(sum.getRemainingBytes() + status.getRemainingBytes());
    }
    return sum.build();
  }

  @Override
  public String toString() {
    return name();
  }
}
