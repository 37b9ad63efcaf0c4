package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.proto.Refusals;
import io.ebbfs.proto.rows.DrainTally;

/** What has been done for one drain. It only informs: no decision rests on it. */
final class DrainCounts {
  final long startedMillis;
  long blocksMoved;
  long bytesMoved;
  long failedCopies;
  long targetLeaving;
  long targetFull;
  private long blocksHeld;
  private long bytesHeld;

  DrainCounts(long startedMillis) {
    this.startedMillis = startedMillis;
  }

  /** Goes on from what an earlier namenode saved. */
  void catchUpWith(DrainTally saved) {
    if (saved.getStartedMillis() == startedMillis) {
      blocksMoved = Math.max(blocksMoved, saved.getBlocksMoved());
      bytesMoved = Math.max(bytesMoved, saved.getBytesMoved());
      failedCopies = Math.max(failedCopies, saved.getFailedCopies());
      targetLeaving = Math.max(targetLeaving, saved.getRefusals().getTargetLeaving());
      targetFull = Math.max(targetFull, saved.getRefusals().getTargetFull());
      sawHeld(new Total(saved.getBlocksHeld(), saved.getBytesHeld()));
    }
  }

  void sawHeld(Total held) {
    blocksHeld = Math.max(blocksHeld, held.blocks());
    bytesHeld = Math.max(bytesHeld, held.bytes());
  }

  DrainTally toRow() {
    return DrainTally.newBuilder()
        .setStartedMillis(startedMillis)
        .setBlocksMoved(blocksMoved)
        .setBytesMoved(bytesMoved)
        .setBlocksHeld(blocksHeld)
        .setBytesHeld(bytesHeld)
        .setFailedCopies(failedCopies)
        .setRefusals(
            Refusals.newBuilder().setTargetLeaving(targetLeaving).setTargetFull(targetFull))
        .build();
  }
}
