package io.ebbfs.namenode.decommission;

import static io.ebbfs.proto.Blocked.Reason.AWAITING_REPORT;
import static io.ebbfs.proto.Blocked.Reason.SAFE_MODE;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.NodeRow;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the manager remembers of one drain from one look at it to the next. */
final class DrainWatch {
  /** A drain that moves nothing for this long is held up, even if nothing is known to block it. */
  private static final long STALLED_AFTER_MILLIS = 30_000;

  private final NodeRow row;
  private @Nullable Pace pace;
  private boolean holdUpReported;

  DrainWatch(NodeRow row) {
    this.row = row;
  }

  boolean follows(NodeRow current) {
    return row.getDrain().equals(current.getDrain());
  }

  /** All that the row alone can say, which for a finished drain is everything. */
  static DrainStatus.Builder statusOf(NodeRow row) {
    DrainRow drain = row.getDrain();
    DrainStatus.Builder status =
        DrainStatus.newBuilder()
            .setNode(NodeRows.nameOf(row))
            .setNodeId(row.getAddress().getId())
            .setState(row.getAdminState())
            .setStartedBy(drain.getOrigin())
            .setStartedMillis(drain.getStartedMillis())
            .setFinishedMillis(drain.getFinishedMillis())
            .setBlocksTotal(drain.getBlocksTotal())
            .setBytesTotal(drain.getBytesTotal());
    if (drain.getFinishedMillis() == 0) {
      return status
          .setBlocksLeft(drain.getBlocksTotal())
          .setBytesLeft(drain.getBytesTotal())
          .setLastProgressMillis(drain.getStartedMillis());
    }
    long millis = Math.max(1, drain.getFinishedMillis() - drain.getStartedMillis());
    return status
        .setBytesPerSecond((long) (drain.getBytesTotal() * 1000.0 / millis))
        .setEtaSeconds(0)
        .setLastProgressMillis(drain.getFinishedMillis());
  }

  void observe(DrainProgress progress, long nowMillis) {
    if (!progress.counted()) {
      return;
    }
    if (pace == null) {
      pace = new Pace(nowMillis, progress.left());
    }
    pace.observe(nowMillis, progress.left());
  }

  DrainStatus status(DrainProgress progress, FileNames files) throws EbbException {
    DrainStatus.Builder status =
        statusOf(row)
            .setFailedCopies(progress.tally().getFailedCopies())
            .setDecommissionOnlyReplicas(progress.onlyOnLeavingNodes())
            .setUnderReplicatedInOpenFiles(progress.openBlocks());
    if (progress.counted() && pace != null) {
      Total left = progress.left();
      status
          .setBlocksLeft(left.blocks())
          .setBytesLeft(left.bytes())
          .setBlocksTotal(Math.max(status.getBlocksTotal(), left.blocks()))
          .setBytesTotal(Math.max(status.getBytesTotal(), left.bytes()))
          .setBytesPerSecond(pace.bytesPerSecond())
          .setLastProgressMillis(pace.lastProgressMillis());
      if (progress.obstacles().isEmpty()) {
        pace.secondsLeft().ifPresent(status::setEtaSeconds);
      }
    }
    for (Obstacle obstacle : progress.obstacles()) {
      status.addBlocked(
          Blocked.newBuilder()
              .setReason(obstacle.reason())
              .setBlocks(obstacle.blocks())
              .addAllFiles(files.ofAll(obstacle.examples()))
              .setRemedy(Remedies.of(obstacle.reason())));
    }
    return status.build();
  }

  /** A block that holds the drain up, and why. */
  record HoldUp(BlockId block, String why) {}

  /** Empty once one has been reported. */
  Optional<HoldUp> unreportedHoldUp(DrainProgress progress, long nowMillis) {
    if (holdUpReported || pace == null) {
      return Optional.empty();
    }
    for (Obstacle obstacle : progress.obstacles()) {
      // Those two pass by themselves, and would use up the one line.
      if (obstacle.reason() != AWAITING_REPORT && obstacle.reason() != SAFE_MODE) {
        String why = obstacle.reason() + ". " + Remedies.of(obstacle.reason());
        return Optional.of(new HoldUp(obstacle.examples().get(0), why));
      }
    }
    boolean stalled = nowMillis - pace.lastProgressMillis() >= STALLED_AFTER_MILLIS;
    return progress
        .firstUnsafe()
        .filter(block -> stalled)
        .map(block -> new HoldUp(block, "nothing has moved for a while."));
  }

  void holdUpReported() {
    holdUpReported = true;
  }
}
