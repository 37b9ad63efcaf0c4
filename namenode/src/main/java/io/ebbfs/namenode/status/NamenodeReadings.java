package io.ebbfs.namenode.status;

import static io.ebbfs.common.metrics.Readings.word;

import io.ebbfs.common.metrics.Readings;
import io.ebbfs.namenode.replication.SafeMode;
import io.ebbfs.namenode.replication.Tally;
import java.time.Duration;
import java.util.Map;

/** The figures of one namenode, whatever its role. None waits for the monitor. */
public final class NamenodeReadings {
  private NamenodeReadings() {}

  public static Readings of(Observatory namenode, Duration sinceLastTurn) {
    Readings readings =
        of(namenode.tally())
            .add("ha.active", namenode.isActive())
            .add("monitor.turn.age.seconds", sinceLastTurn.toMillis() / 1e3)
            .add("directory.free.bytes", namenode.directory().toFile().getUsableSpace());
    for (SafeMode.Cause cause : SafeMode.Cause.values()) {
      readings.add("safe.mode", Map.of("reason", word(cause)), namenode.safeMode().has(cause));
    }
    return readings;
  }

  public static Readings of(Tally tally) {
    return new Readings()
        .add("copies.done", tally.copiesDone.sum())
        .add("copied.bytes", tally.bytesCopied.sum())
        .add("copies.failed", tally.copiesFailed.sum())
        .add("copies.timed-out", tally.copiesTimedOut.sum())
        .add("copies.refused", Map.of("reason", "leaving"), tally.refusedAsLeaving.sum())
        .add("copies.refused", Map.of("reason", "full"), tally.refusedAsFull.sum())
        .add("replicas.verified", tally.replicasVerified.sum())
        .add("audit.findings", tally.auditFindings.sum());
  }
}
