package io.ebbfs.namenode.replication;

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
    }
  }

  DrainTally toRow() {
    return DrainTally.newBuilder()
        .setStartedMillis(startedMillis)
        .setBlocksMoved(blocksMoved)
        .setBytesMoved(bytesMoved)
        .setFailedCopies(failedCopies)
        .setRefusals(
            Refusals.newBuilder().setTargetLeaving(targetLeaving).setTargetFull(targetFull))
        .build();
  }
}
