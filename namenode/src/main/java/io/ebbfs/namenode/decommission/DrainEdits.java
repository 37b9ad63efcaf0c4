package io.ebbfs.namenode.decommission;

import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.NORMAL;

import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.replication.Proof;
import io.ebbfs.proto.DrainStatus.Origin;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.NodeRow;
import java.util.Optional;

/** The three changes of a node's admin state. */
public final class DrainEdits {
  private DrainEdits() {}

  public static NodeRow.Builder started(NodeRow row, Total held, boolean forced, long nowMillis) {
    return row.toBuilder()
        .setAdminState(DECOMMISSION_INPROGRESS)
        .setDrain(
            DrainRow.newBuilder()
                .setOrigin(Origin.HOSTS_FILE)
                .setStartedMillis(nowMillis)
                .setBlocksTotal(held.blocks())
                .setBytesTotal(held.bytes())
                .setForced(forced));
  }

  public static NodeRow.Builder cancelled(NodeRow row) {
    return row.toBuilder().setAdminState(NORMAL).clearDrain();
  }

  /** Decommissions the node, unless an edit that the proof did not know of could undo it. */
  public static Optional<NodeRow> commit(Transaction tx, Proof proof) {
    NodeRow row = tx.get(Schema.NODES, proof.node());
    if (row == null
        || row.getAdminState() != DECOMMISSION_INPROGRESS
        || tx.get(Counter.PROOF_BARRIER_TXID) > proof.txid()) {
      return Optional.empty();
    }
    NodeRow.Builder done = row.toBuilder().setAdminState(DECOMMISSIONED);
    done.getDrainBuilder().setFinishedMillis(tx.nowMillis());
    // No other proof counted on this node's copies, so this edit voids none.
    tx.put(Schema.NODES, NodeRows.idOf(row), done.build());
    return Optional.of(done.build());
  }
}
