package io.ebbfs.namenode.replication;

import io.ebbfs.proto.SafeModeStatus;

/** Why repair, deletes and writes are held back, if they are. Any thread may read it. */
public final class SafeMode {
  public static final String STARTING_REASON =
      "The namenode has just started; it ends when the datanodes have reported.";

  /** What may hold it on, other than being the standby. */
  public enum Cause {
    STARTING,
    OPERATOR,
    DISK_LOW,
    OUT_OF_DATE
  }

  private volatile boolean starting = true;
  private volatile boolean standby;
  private volatile boolean paired;
  private volatile boolean gathering;
  private volatile boolean heldByOperator;
  private volatile String outOfDate = "";
  private volatile String diskLow = "";

  /** The block map is incomplete, so no block is judged. */
  public boolean isStarting() {
    return starting;
  }

  /** It will not end until an operator acts. */
  public boolean isHeld() {
    return heldByOperator || isOutOfDate() || !diskLow.isEmpty();
  }

  /** It is held only by its own disk, so the other of its pair may take over at any moment. */
  public boolean awaitsHandover() {
    return paired && !diskLow.isEmpty() && !heldByOperator && !isOutOfDate();
  }

  /** A datanode has seen later edits than this namespace has. */
  public boolean isOutOfDate() {
    return !outOfDate.isEmpty();
  }

  public boolean has(Cause cause) {
    return switch (cause) {
      case STARTING -> starting;
      case OPERATOR -> heldByOperator;
      case DISK_LOW -> !diskLow.isEmpty();
      case OUT_OF_DATE -> isOutOfDate();
    };
  }

  public boolean isOn() {
    return starting || standby || isHeld();
  }

  /** It keeps the books, and leaves every decision to the other namenode. */
  public boolean isStandby() {
    return standby;
  }

  /**
   * Datanodes may still be on their way to this namenode, so a lack of nodes or of replicas is no
   * final answer. After a takeover, that holds nothing else back.
   */
  public boolean expectsNodes() {
    return starting || gathering;
  }

  /** Why the namenode's disk is too full to be relied on, or empty. */
  public String diskLow() {
    return diskLow;
  }

  public SafeModeStatus status() {
    String reason = "";
    if (isOutOfDate()) {
      reason = outOfDate;
    } else if (!diskLow.isEmpty()) {
      reason = diskLow;
    } else if (heldByOperator) {
      reason = "An operator turned it on; 'ebb dfsadmin -safemode leave' ends it.";
    } else if (standby) {
      reason = "The namenode is the standby.";
    } else if (starting) {
      reason = STARTING_REASON;
    }
    return SafeModeStatus.newBuilder()
        .setOn(!reason.isEmpty())
        .setReason(reason)
        .setHeld(isHeld())
        .build();
  }

  void finishStarting() {
    starting = false;
  }

  void setStandby(boolean standby) {
    this.standby = standby;
    paired |= standby;
  }

  void setGathering(boolean gathering) {
    this.gathering = gathering;
  }

  void setHeldByOperator(boolean held) {
    heldByOperator = held;
  }

  void setDiskLow(String reason) {
    diskLow = reason;
  }

  void setOutOfDate(String reason) {
    outOfDate = reason;
  }
}
