package io.ebbfs.namenode.monitor;

import static java.util.Objects.requireNonNull;

import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.Edit.RowChange;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Schema.Fact;
import io.ebbfs.namenode.editlog.Table;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.replication.MonitorCore;
import java.util.List;

/** Tells the core of rows, in the same way for those found at start and those committed later. */
public final class EditFeed {
  /** Nodes go before the blocks whose pipelines name them. */
  private static final List<Table<?, ?>> TABLES =
      List.of(
          Schema.FACTS,
          Schema.COUNTERS,
          Schema.POOLS,
          Schema.POLICIES,
          Schema.NODES,
          Schema.BLOCKS,
          Schema.INVENTORIES,
          Schema.DRAIN_TALLIES);

  private EditFeed() {}

  public static void load(MonitorCore core, View rows) {
    TABLES.forEach(table -> load(core, rows, table));
    core.applied(rows.get(Counter.TXID));
  }

  private static <K, V> void load(MonitorCore core, View rows, Table<K, V> table) {
    rows.scan(
        table,
        (key, value) -> {
          apply(core, new RowChange<>(table, key, value));
          return true;
        });
  }

  public static void apply(MonitorCore core, Edit edit) {
    edit.changes().forEach(change -> apply(core, change));
    core.applied(edit.txid());
  }

  private static void apply(MonitorCore core, RowChange<?, ?> change) {
    change.ifIn(Schema.BLOCKS, core::blockChanged);
    change.ifIn(Schema.NODES, (id, row) -> core.nodeChanged(id, requireNonNull(row)));
    change.ifIn(Schema.POOLS, core::poolChanged);
    change.ifIn(Schema.POLICIES, core::policyChanged);
    change.ifPutIn(Schema.INVENTORIES, (key, page) -> core.inventoryFound(key.node(), page));
    change.ifPutIn(Schema.DRAIN_TALLIES, core::tallySaved);
    change.ifIn(Schema.COUNTERS, (counter, value) -> apply(core, counter, requireNonNull(value)));
    change.ifIn(Schema.FACTS, (fact, value) -> apply(core, fact, value == null ? "" : value));
  }

  private static void apply(MonitorCore core, Counter counter, long value) {
    switch (counter) {
      case EPOCH -> core.epochBegan(value);
      case LAST_BLOCK_ID -> core.blocksAllocatedUpTo(value);
      case PROOF_BARRIER_TXID -> core.proofsVoided();
      case SAFE_MODE -> core.safeModeHeld(value != 0);
      case MOVE_LIMIT -> core.movesLimitedTo(value);
      case BALANCER_THRESHOLD -> core.balancerSet(value / 1e6);
      default -> {}
    }
  }

  private static void apply(MonitorCore core, Fact fact, String value) {
    switch (fact) {
      case CLUSTER_ID -> core.belongsTo(value);
      case OUT_OF_DATE -> core.foundOutOfDate(value);
      case LOG_ID -> {}
    }
  }
}
