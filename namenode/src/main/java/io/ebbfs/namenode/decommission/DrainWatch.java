package io.ebbfs.namenode.decommission;

import static io.ebbfs.namenode.editlog.NodeRows.isInMaintenance;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.Blocked.Reason.AWAITING_REPORT;
import static io.ebbfs.proto.Blocked.Reason.SAFE_MODE;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.DrainTally;
import io.ebbfs.proto.rows.NodeRow;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the manager remembers of one drain from one look at it to the next. */
final class DrainWatch {
  /** A drain that moves nothing for this long is held up, even if nothing is known to block it. */
  private static final long STALLED_AFTER_MILLIS = 30_000;

  /** For so long after a change, a drain is looked at often: there is little to measure it by. */
  private static final long YOUNG_FOR_MILLIS = 10_000;

  /** A block that holds the drain up, and why if that is known. */
  record HoldUp(BlockId block, Optional<Reason> reason) {}

  private final NodeRow first;
  private Total mostLeft = Total.NONE;
  private Allowance allowance = Allowance.UNLIMITED;
  private @Nullable Pace pace;
  private boolean holdUpReported;

  DrainWatch(NodeRow first) {
    this.first = first;
  }

  boolean follows(NodeRow current) {
    return first.getAdminState() == current.getAdminState()
        && startedMillis(first) == startedMillis(current);
  }

  private static long startedMillis(NodeRow row) {
    return isInMaintenance(row)
        ? row.getMaintenance().getStartedMillis()
        : row.getDrain().getStartedMillis();
  }

  /** All that the rows alone can say, which is everything unless blocks have yet to move. */
  static DrainStatus.Builder statusOf(NodeRow row, DrainTally tally) {
    DrainRow drain = row.getDrain();
    Total total = DrainEdits.totalOf(drain, tally);
    DrainStatus.Builder status =
        DrainStatus.newBuilder()
            .setNode(nameOf(row))
            .setNodeId(row.getAddress().getId())
            .setReplaced(row.getReplaced())
            .setState(row.getAdminState())
            .setStartedBy(
                isInMaintenance(row) ? row.getMaintenance().getOrigin() : drain.getOrigin())
            .setStartedMillis(startedMillis(row))
            .setFinishedMillis(drain.getFinishedMillis())
            .setMaintenanceEndsMillis(row.getMaintenance().getEndsMillis())
            .setPaused(drain.getPaused())
            .setLimit(drain.getLimit())
            .setVerify(drain.getVerify())
            .setBlocksTotal(total.blocks())
            .setBytesTotal(total.bytes())
            .setBytesMoved(tally.getBytesMoved())
            .setFailedCopies(tally.getFailedCopies())
            .setRefusals(tally.getRefusals());
    if (row.getAdminState() != DECOMMISSIONED) {
      return status
          .setBlocksLeft(total.blocks())
          .setBytesLeft(total.bytes())
          .setLastProgressMillis(startedMillis(row));
    }
    long millis = Math.max(1, drain.getFinishedMillis() - drain.getStartedMillis());
    return status
        .setBytesPerSecond((long) (tally.getBytesMoved() * 1000.0 / millis))
        .setEtaSeconds(0)
        .setLastProgressMillis(drain.getFinishedMillis());
  }

  void observe(DrainProgress progress, Allowance allowed, long nowMillis) {
    if (!progress.counted()) {
      return;
    }
    Total left = progress.left();
    mostLeft =
        new Total(
            Math.max(mostLeft.blocks(), left.blocks()), Math.max(mostLeft.bytes(), left.bytes()));
    allowance = allowed;
    if (pace == null) {
      pace = new Pace(nowMillis, left, allowed);
    }
    pace.observe(nowMillis, left, allowed);
  }

  boolean isYoung() {
    return pace != null
        && !allowance.equals(Allowance.STOPPED)
        && pace.ageMillis() < YOUNG_FOR_MILLIS;
  }

  /** All but what is blocked, whose files must be looked up. */
  DrainStatus.Builder status(DrainProgress progress) {
    DrainStatus.Builder status =
        statusOf(progress.row(), progress.tally())
            .setBlocksToVerify(progress.blocksToVerify())
            .setDecommissionOnlyReplicas(progress.onlyOnLeavingNodes())
            .setUnderReplicatedInOpenFiles(progress.openBlocks());
    if (progress.counted() && pace != null) {
      status
          .setBlocksLeft(progress.left().blocks())
          .setBytesLeft(progress.left().bytes())
          .setBlocksTotal(Math.max(status.getBlocksTotal(), mostLeft.blocks()))
          .setBytesTotal(Math.max(status.getBytesTotal(), mostLeft.bytes()))
          .setBytesPerSecond(pace.bytesPerSecond())
          .setLastProgressMillis(pace.lastProgressMillis());
      if (progress.obstacles().isEmpty()) {
        pace.secondsLeft().ifPresent(status::setEtaSeconds);
      }
    }
    return status;
  }

  /** Empty once one has been reported. */
  Optional<HoldUp> unreportedHoldUp(DrainProgress progress) {
    if (holdUpReported || pace == null || progress.row().getDrain().getPaused()) {
      return Optional.empty();
    }
    for (Obstacle obstacle : progress.obstacles()) {
      // Those two pass by themselves, and would use up the one line.
      if (obstacle.reason() != AWAITING_REPORT && obstacle.reason() != SAFE_MODE) {
        return Optional.of(new HoldUp(obstacle.examples().get(0), Optional.of(obstacle.reason())));
      }
    }
    // Under a low limit, one block may rightly take longer than that.
    boolean stalled =
        pace.idleMillis() >= STALLED_AFTER_MILLIS
            && (allowance.equals(Allowance.UNLIMITED) || pace.bytesPerSecond() == 0);
    return progress
        .firstUnsafe()
        .filter(block -> stalled)
        .map(block -> new HoldUp(block, Optional.empty()));
  }

  void holdUpReported() {
    holdUpReported = true;
  }
}
