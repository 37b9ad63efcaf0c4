package io.ebbfs.namenode.replication;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.Liveness;
import java.util.List;

/**
 * The monitor's totals at one moment, which are cheap to take.
 *
 * @param totals the report, without its datanodes
 * @param nodes all but the removed
 * @param unreportedDisks those of nodes that are not dead and have yet to report in full
 * @param surplus blocks with a replica that can go
 * @param awaitingReport blocks that a drain cannot judge until a node has reported
 * @param earlyReplicas those that a standby was told of before the edits that made their blocks
 */
public record Vitals(
    ClusterReport totals,
    ImmutableMap<Priority, Long> needed,
    ImmutableMap<Blocked.Reason, Long> blocked,
    ImmutableMultiset<NodeKind> nodes,
    List<DrainProgress> drains,
    long failedDisks,
    long unreportedDisks,
    long surplus,
    long awaitingReport,
    long earlyReplicas) {

  public record NodeKind(Liveness liveness, AdminState state) {}

  /** Blocks that lack a copy or a rack, and not those that only move for balance. */
  public long lacking() {
    return needed.entrySet().stream()
        .filter(queue -> !queue.getKey().isOptional())
        .mapToLong(queue -> queue.getValue())
        .sum();
  }
}
