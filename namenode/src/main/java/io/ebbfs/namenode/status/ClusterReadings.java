package io.ebbfs.namenode.status;

import static io.ebbfs.common.metrics.Readings.word;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;

import com.codahale.metrics.Gauge;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.metrics.Readings;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.namenode.replication.Vitals;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.rows.NodeRow;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The figures of the whole cluster. Only the active gives them, so that none counts twice, and it
 * gives none rather than old ones while its monitor does not answer.
 */
public final class ClusterReadings implements Gauge<Readings> {
  private static final Set<Reason> REASONS = EnumSet.complementOf(EnumSet.of(Reason.UNRECOGNIZED));
  private static final Set<Liveness> LIVENESSES =
      EnumSet.complementOf(EnumSet.of(Liveness.UNRECOGNIZED));
  private static final Set<AdminState> STATES =
      EnumSet.complementOf(EnumSet.of(AdminState.REMOVED, AdminState.UNRECOGNIZED));

  private final Observatory namenode;
  private final Supplier<Map<NodeId, DrainStatus>> lastSeen;

  public ClusterReadings(Observatory namenode, Supplier<Map<NodeId, DrainStatus>> lastSeen) {
    this.namenode = namenode;
    this.lastSeen = lastSeen;
  }

  @Override
  public Readings getValue() {
    if (!namenode.isActive()) {
      return new Readings();
    }
    try {
      Vitals vitals = namenode.vitals();
      return blocks(vitals)
          .addAll(nodes(vitals))
          .addAll(drains(vitals))
          .add("inodes", namenode.counter(Counter.INODES));
    } catch (EbbException stuckOrStopping) {
      return new Readings();
    }
  }

  private static Readings blocks(Vitals vitals) {
    ClusterReport totals = vitals.totals();
    Readings readings =
        new Readings()
            .add("blocks", totals.getBlocks())
            .add("blocks.missing", totals.getMissingBlocks())
            .add("blocks.corrupt", totals.getBlocksWithCorruptReplicas())
            .add("copies.pending", totals.getPendingReplications())
            .add("deletions.pending", totals.getPendingDeletions());
    vitals
        .needed()
        .forEach(
            (rank, size) -> readings.add("queue.blocks", Map.of("priority", word(rank)), size));
    vitals
        .blocked()
        .forEach(
            (why, size) -> readings.add("queue.blocked.blocks", Map.of("reason", word(why)), size));
    return readings;
  }

  private static Readings nodes(Vitals vitals) {
    Readings readings =
        new Readings()
            .add("capacity.bytes", vitals.totals().getCapacity().getCapacityBytes())
            .add("capacity.used.bytes", vitals.totals().getCapacity().getUsedBytes())
            .add("capacity.remaining.bytes", vitals.totals().getCapacity().getRemainingBytes());
    for (Liveness liveness : LIVENESSES) {
      for (AdminState state : STATES) {
        readings.add(
            "nodes",
            Map.of("liveness", word(liveness), "state", word(state)),
            vitals.nodes().count(new Vitals.NodeKind(liveness, state)));
      }
    }
    return readings;
  }

  private Readings drains(Vitals vitals) throws EbbException {
    Readings readings =
        new Readings().add("drains.completed", namenode.counter(Counter.DRAINS_COMPLETED));
    REASONS.forEach(reason -> readings.add("drains.blocked", Map.of("reason", word(reason)), 0));
    boolean restamping = namenode.counter(Counter.RESTAMPING) != 0;
    for (DrainProgress drain : vitals.drains()) {
      String node = targetOf(drain.row());
      readings.addAll(progress(drain, Map.of("node", node)));
      obstacles(drain, restamping)
          .forEach(
              (reason, blocks) ->
                  readings
                      .add("drains.blocked", Map.of("reason", word(reason)), 1)
                      .add(
                          "drain.blocked.blocks",
                          Map.of("node", node, "reason", word(reason)),
                          blocks));
    }
    return readings;
  }

  /** A replaced node shares its name with its successor. */
  private static String targetOf(NodeRow row) {
    return row.getReplaced() ? idOf(row).value() : nameOf(row);
  }

  private static Map<Reason, Long> obstacles(DrainProgress drain, boolean restamping) {
    Map<Reason, Long> blocks = new EnumMap<>(Reason.class);
    drain.obstacles().forEach(obstacle -> blocks.put(obstacle.reason(), obstacle.blocks()));
    if (restamping && drain.counted() && drain.left().blocks() == 0) {
      blocks.put(Reason.POLICY_CHANGING, 0L);
    }
    return blocks;
  }

  private Readings progress(DrainProgress drain, Map<String, String> node) {
    Readings readings =
        new Readings()
            .add("drain.moved.bytes", node, drain.tally().getBytesMoved())
            .add("drain.paused", node, drain.row().getDrain().getPaused());
    if (drain.counted()) {
      readings
          .add("drain.left.blocks", node, drain.left().blocks())
          .add("drain.left.bytes", node, drain.left().bytes());
    }
    DrainStatus seen = lastSeen.get().get(idOf(drain.row()));
    if (seen != null && seen.hasEtaSeconds()) {
      readings.add("drain.eta.seconds", node, seen.getEtaSeconds());
    }
    return readings;
  }
}
