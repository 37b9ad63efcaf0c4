package io.ebbfs.datanode.store;

import io.ebbfs.proto.DiskStatus;
import java.io.File;
import java.nio.file.Path;

/** One disk's bytes: held by replicas, waiting for compaction, promised to writes, and free. */
final class DiskSpace {
  /** Kept free for the index, so that a full disk can still record deletes. */
  private static final long INDEX_HEADROOM_BYTES = 2L * Ballast.BYTES;

  private static final long MAX_SEGMENT_BYTES = 64 << 20;

  /** The size at which a segment is full. As much is kept free, so that one can be compacted. */
  final long segmentBytes;

  private final File root;
  private final long keepFreeBytes;
  private final long capacityBytes;
  private long usedBytes;
  private long deadBytes;
  private long reservedBytes;

  /** The part of {@link #reservedBytes} that is for copies. */
  private long incomingBytes;

  /** The file system's last answer, less what has been stored since. */
  private long freeBytes;

  DiskSpace(Path root, long capBytes, long keepFreeBytes) {
    this.root = root.toFile();
    this.keepFreeBytes = keepFreeBytes;
    this.capacityBytes = Math.max(0, Math.min(capBytes, this.root.getTotalSpace() - keepFreeBytes));
    this.segmentBytes = Math.min(MAX_SEGMENT_BYTES, this.root.getTotalSpace() / 16);
    sample();
  }

  boolean tryReserve(Claim claim) {
    if (reserveIfRoom(claim)) {
      return true;
    }
    sample();
    return reserveIfRoom(claim);
  }

  private synchronized boolean reserveIfRoom(Claim claim) {
    if (claim.bytes() > remainingBytes()
        || !claim.allows(usedBytes + incomingBytes + claim.bytes(), usedBytes + room(freeBytes))) {
      return false;
    }
    reservedBytes += claim.bytes();
    incomingBytes += claim.isCopy() ? claim.bytes() : 0;
    return true;
  }

  /** Whether a copy that is reserved and written keeps to its limit. */
  boolean stillAllows(Claim claim) {
    sample();
    synchronized (this) {
      // The file system no longer counts the copies' bytes as free, and they are not yet used.
      return claim.allows(usedBytes + incomingBytes, usedBytes + room(freeBytes + incomingBytes));
    }
  }

  synchronized void release(Claim claim) {
    reservedBytes -= claim.bytes();
    incomingBytes -= claim.isCopy() ? claim.bytes() : 0;
  }

  synchronized void addUsed(long bytes) {
    usedBytes += bytes;
    freeBytes -= Math.max(0, bytes);
  }

  synchronized void addDead(long bytes) {
    deadBytes += bytes;
  }

  /** This holds before deleted records can make the disk look nine tenths full. */
  synchronized boolean isNearlyFull() {
    return remainingBytes() < Math.max(capacityBytes / 8, deadBytes);
  }

  /** Whether deleted records take more than a hundredth of the space that replicas could have. */
  synchronized boolean isUntidy() {
    return deadBytes > (usedBytes + deadBytes + room(freeBytes)) / 100;
  }

  synchronized long usedBytes() {
    return usedBytes;
  }

  synchronized long reservedBytes() {
    return reservedBytes;
  }

  /** What compaction may copy without taking the last of the index's room. */
  long roomToCompact() {
    return Math.max(0, root.getUsableSpace() - INDEX_HEADROOM_BYTES / 2);
  }

  DiskStatus.Builder status() {
    sample();
    return lastStatus();
  }

  /** Asks nothing of a disk that may hang. */
  synchronized DiskStatus.Builder lastStatus() {
    return DiskStatus.newBuilder()
        .setCapacityBytes(capacityBytes)
        .setUsedBytes(usedBytes)
        .setRemainingBytes(remainingBytes());
  }

  /** Asks outside the lock, which network threads take. */
  private void sample() {
    long usable = root.getUsableSpace();
    synchronized (this) {
      freeBytes = Math.max(0, usable - keepFreeBytes) - INDEX_HEADROOM_BYTES - segmentBytes;
    }
  }

  private long remainingBytes() {
    return Math.max(0, room(freeBytes) - reservedBytes);
  }

  /** The remaining and the reserved bytes together, if the file system has this much free. */
  private long room(long free) {
    return Math.min(capacityBytes - usedBytes - deadBytes, free);
  }
}
