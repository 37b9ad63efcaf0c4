package io.ebbfs.datanode.store;

import io.ebbfs.proto.DiskStatus;
import java.io.File;
import java.nio.file.Path;

/** One disk's bytes: held by replicas, waiting for compaction, promised to writes, and free. */
final class DiskSpace {
  /** Kept free for the index, so that a full disk can still record deletes. */
  private static final long HEADROOM_BYTES = 16 << 20;

  private final File root;
  private final long keepFreeBytes;
  private final long capacityBytes;
  private long usedBytes;
  private long deadBytes;
  private long reservedBytes;

  /** The file system's last answer, less what has been stored since. */
  private long freeBytes;

  DiskSpace(Path root, long capBytes, long keepFreeBytes) {
    this.root = root.toFile();
    this.keepFreeBytes = keepFreeBytes;
    this.capacityBytes = Math.max(0, Math.min(capBytes, this.root.getTotalSpace() - keepFreeBytes));
    sample();
  }

  synchronized boolean tryReserve(long bytes) {
    if (bytes > remainingBytes()) {
      sample();
    }
    if (bytes > remainingBytes()) {
      return false;
    }
    reservedBytes += bytes;
    return true;
  }

  synchronized void release(long bytes) {
    reservedBytes -= bytes;
  }

  synchronized void addUsed(long bytes) {
    usedBytes += bytes;
    freeBytes -= Math.max(0, bytes);
  }

  synchronized void addDead(long bytes) {
    deadBytes += bytes;
  }

  synchronized boolean isNearlyFull() {
    return remainingBytes() < Math.max(capacityBytes / 20, deadBytes);
  }

  synchronized DiskStatus.Builder status() {
    sample();
    return DiskStatus.newBuilder()
        .setCapacityBytes(capacityBytes)
        .setUsedBytes(usedBytes)
        .setRemainingBytes(remainingBytes());
  }

  private synchronized void sample() {
    freeBytes = Math.max(0, root.getUsableSpace() - keepFreeBytes) - HEADROOM_BYTES;
  }

  private long remainingBytes() {
    return Math.max(0, Math.min(capacityBytes - usedBytes - deadBytes, freeBytes) - reservedBytes);
  }
}
