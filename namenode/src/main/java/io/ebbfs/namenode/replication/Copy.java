package io.ebbfs.namenode.replication;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.nodes.Disk;
import java.time.Duration;

/** One DNA_TRANSFER that has neither succeeded nor failed. */
record Copy(
    long id,
    BlockId block,
    int slot,
    long bytes,
    Disk source,
    Disk target,
    Pacing pacing,
    long bytesPerSecond,
    long startedAt) {

  /** The time that its limits give it. */
  Duration allotted() {
    return pacing.isLimited() ? Duration.ofMillis(bytes * 1000 / bytesPerSecond) : Duration.ZERO;
  }
}
