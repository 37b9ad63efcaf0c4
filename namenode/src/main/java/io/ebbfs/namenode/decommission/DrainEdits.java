package io.ebbfs.namenode.decommission;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.common.text.Units.size;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.isEvacuating;
import static io.ebbfs.namenode.editlog.NodeRows.isInMaintenance;
import static io.ebbfs.namenode.editlog.NodeRows.isLeavingOrGone;
import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.ENTERING_MAINTENANCE;
import static io.ebbfs.proto.AdminState.IN_MAINTENANCE;
import static io.ebbfs.proto.AdminState.NORMAL;

import com.google.common.primitives.Longs;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.editlog.Inventories;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.replication.Proof;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.DrainTally;
import io.ebbfs.proto.rows.NodeRow;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/** Writes a node's new admin state, with all that must change in the same edit. */
public final class DrainEdits {
  private DrainEdits() {}

  /** Every change of admin state comes through here, so no drain ends without its history. */
  static void put(Transaction tx, NodeRow after) {
    NodeId id = idOf(after);
    NodeRow before = Objects.requireNonNullElse(tx.get(Schema.NODES, id), after);
    if (isEvacuating(before) && !isEvacuating(after)) {
      PastDrains.add(tx, before, after);
    }
    if (isInMaintenance(before) && !isInMaintenance(after)) {
      Inventories.clear(tx, id);
    }
    if (isLeavingOrGone(before)
        && !(isEvacuating(after) || after.getAdminState() == DECOMMISSIONED)) {
      tx.delete(Schema.DRAIN_TALLIES, id);
    }
    if (after.getDrain().getRequest() > tx.get(Counter.LAST_DRAIN_REQUEST)) {
      tx.put(Schema.COUNTERS, Counter.LAST_DRAIN_REQUEST, after.getDrain().getRequest());
    }
    if (isProved(before, after)) {
      // No other proof counted on this node's copies, so this edit voids none.
      tx.put(Schema.NODES, id, after);
    } else {
      NodeRows.put(tx, after.toBuilder());
    }
  }

  private static boolean isProved(NodeRow before, NodeRow after) {
    return (isEvacuating(before) && after.getAdminState() == DECOMMISSIONED)
        || (before.getAdminState() == ENTERING_MAINTENANCE
            && after.getAdminState() == IN_MAINTENANCE);
  }

  /** The number for drains that are to share a limit. Writing one of their rows uses it up. */
  public static long nextRequest(View view) {
    return view.get(Counter.LAST_DRAIN_REQUEST) + 1;
  }

  /** The node in full service. The monitor believes its replicas once it has reported again. */
  public static NodeRow inService(NodeRow row) {
    return row.toBuilder().setAdminState(NORMAL).clearDrain().clearMaintenance().build();
  }

  /**
   * Decommissions the node or lets its maintenance begin, unless an edit that the proof did not
   * know of could undo that. Returns the sentence for the log.
   */
  public static Optional<String> commit(Transaction tx, Proof proof) {
    NodeRow row = tx.get(Schema.NODES, proof.node());
    if (row == null || tx.get(Counter.PROOF_BARRIER_TXID) > proof.txid()) {
      return Optional.empty();
    }
    Changes changes = new Changes();
    if (isEvacuating(row) && !row.getDrain().getPaused()) {
      saveTally(tx, proof.node(), proof.tally());
      finish(tx, changes, row);
    } else if (row.getAdminState() == ENTERING_MAINTENANCE) {
      changes.add(
          row.toBuilder().setAdminState(IN_MAINTENANCE).build(),
          Kind.MAINTENANCE_ENTERED,
          "in maintenance %s; it can be switched off.".formatted(Maintenance.until(row)));
    }
    return changes.commit(tx, EventLog.NAMENODE).getChangesList().stream().findFirst();
  }

  /** For an evacuation whose every block has just been found safe. */
  public static void finish(Transaction tx, Changes changes, NodeRow row) {
    long nowMillis = tx.nowMillis();
    DrainRow drain = row.getDrain();
    Total total = totalOf(drain, tallyOf(tx, row));
    changes.add(
        row.toBuilder()
            .setAdminState(DECOMMISSIONED)
            .setDrain(drain.toBuilder().setPaused(false).setFinishedMillis(nowMillis))
            .build(),
        Kind.DRAIN_COMPLETED,
        "decommissioned after %s; its %s (%s) are safe without it, and it can be removed."
            .formatted(
                Units.time(Duration.ofMillis(Math.max(0, nowMillis - drain.getStartedMillis()))),
                count(total.blocks(), "block"),
                size(total.bytes())));
  }

  /** Saves the counts of a drain, if that is still under way. It voids no proof. */
  public static void saveTally(Transaction tx, NodeId node, DrainTally tally) {
    NodeRow row = tx.get(Schema.NODES, node);
    if (row != null
        && isEvacuating(row)
        && row.getDrain().getStartedMillis() == tally.getStartedMillis()
        && !tally.equals(tallyOf(tx, row))) {
      tx.put(Schema.DRAIN_TALLIES, node, tally);
    }
  }

  /** What a drain answers for. Of a node that never reported, all that is known is what moved. */
  static Total totalOf(DrainRow drain, DrainTally tally) {
    return new Total(
        Longs.max(drain.getBlocksTotal(), tally.getBlocksHeld(), tally.getBlocksMoved()),
        Longs.max(drain.getBytesTotal(), tally.getBytesHeld(), tally.getBytesMoved()));
  }

  /** The counts of the node's drain, as they were last saved. */
  static DrainTally tallyOf(View view, NodeRow row) {
    DrainTally saved = view.get(Schema.DRAIN_TALLIES, idOf(row));
    long started = row.getDrain().getStartedMillis();
    return saved != null && saved.getStartedMillis() == started
        ? saved
        : DrainTally.newBuilder().setStartedMillis(started).build();
  }
}
