package io.ebbfs.testcluster.sim;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.Edit.RowChange;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.LeaseRow;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.proto.rows.PolicyRow;
import io.ebbfs.proto.rows.PoolRow;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The committed rows that say what is wanted: which blocks there are, and which nodes stay. */
final class Journal {
  /** Told of each row once it has changed. A new row has null before it. */
  interface Listener {
    void blockChanged(long id, @Nullable BlockRow before, BlockRow after);

    /** An open block was sealed at 0, and its file lives on without it. */
    void blockDropped(long id, BlockRow open);

    void nodeChanged(String id, @Nullable NodeRow before, NodeRow after);
  }

  private final NavigableMap<Long, BlockRow> blocks = new TreeMap<>();
  private final Map<String, NodeRow> nodes = new TreeMap<>();
  private final Map<Long, BlockId> abandonedByInode = new TreeMap<>();
  private final Set<Long> garbage = new HashSet<>();
  private final Map<String, PoolRow> pools = new HashMap<>();
  private final Map<Integer, PolicyRow> policies = new TreeMap<>();
  private final Map<Counter, Long> counters = new EnumMap<>(Counter.class);
  private long lastBlockId;

  void apply(Edit edit, Listener listener) {
    Map<Long, BlockRow> removed = new HashMap<>();
    for (RowChange<?, ?> change : edit.changes()) {
      change.ifIn(
          Schema.BLOCKS,
          (id, row) -> {
            lastBlockId = Math.max(lastBlockId, id.value());
            BlockRow before = row == null ? blocks.remove(id.value()) : blocks.put(id.value(), row);
            if (row != null) {
              listener.blockChanged(id.value(), before, row);
            } else if (before != null) {
              removed.put(id.value(), before);
            }
          });
      change.ifIn(
          Schema.NODES,
          (id, row) ->
              listener.nodeChanged(id.value(), nodes.put(id.value(), requireNonNull(row)), row));
      change.ifIn(Schema.POOLS, (name, row) -> pools.compute(name, (unused, before) -> row));
      change.ifIn(Schema.POLICIES, (id, row) -> policies.compute(id, (unused, before) -> row));
      change.ifPutIn(Schema.COUNTERS, counters::put);
      change.ifIn(
          Schema.LEASES,
          (inode, lease) -> {
            leaseChanged(inode, lease);
            BlockRow dropped = lease == null ? null : removed.remove(lease.getLastBlock());
            if (lease != null && dropped != null) {
              listener.blockDropped(lease.getLastBlock(), dropped);
            }
          });
      change.ifIn(
          Schema.GARBAGE,
          (position, row) -> {
            if (row == null) {
              garbage.remove(position);
            } else {
              garbage.add(position);
            }
          });
    }
  }

  private void leaseChanged(long inode, @Nullable LeaseRow lease) {
    if (lease != null && lease.getEnded() && !lease.hasLastLength()) {
      abandonedByInode.put(inode, new BlockId(lease.getLastBlock()));
    } else {
      abandonedByInode.remove(inode);
    }
  }

  @Nullable BlockRow block(long id) {
    return blocks.get(id);
  }

  Map<Long, BlockRow> blocks() {
    return blocks;
  }

  long lastBlockId() {
    return lastBlockId;
  }

  /** Blank for a node that has never registered. */
  NodeRow row(SimNode node) {
    return nodes.getOrDefault(node.id, NodeRow.getDefaultInstance());
  }

  Collection<NodeRow> nodes() {
    return nodes.values();
  }

  AdminState stateOf(SimNode node) {
    return row(node).getAdminState();
  }

  boolean isStaying(SimNode node) {
    return stateOf(node) == AdminState.NORMAL || stateOf(node) == AdminState.READ_ONLY;
  }

  /** Whether it may be given new replicas. */
  boolean isEligible(SimNode node) {
    return stateOf(node) == AdminState.NORMAL && !isPending(poolOf(node));
  }

  String poolOf(SimNode node) {
    return nodes.containsKey(node.id) ? row(node).getAddress().getPool() : node.pool;
  }

  boolean isPending(String pool) {
    return pools.getOrDefault(pool, PoolRow.getDefaultInstance()).getPending();
  }

  List<Policy> policies() {
    return policies.values().stream().map(PolicyRow::getPolicy).toList();
  }

  /** Blank if it has none. */
  Policy policyOf(BlockRow block) {
    return policies.getOrDefault(block.getPolicy(), PolicyRow.getDefaultInstance()).getPolicy();
  }

  boolean names(Policy policy, SimNode node) {
    return policy.getSharesList().stream().anyMatch(share -> share.getPool().equals(poolOf(node)));
  }

  boolean allows(Policy policy, SimNode node) {
    return !policy.getStrict() || names(policy, node);
  }

  long counter(Counter counter) {
    return counters.getOrDefault(counter, 0L);
  }

  Set<Long> openBlocksOn(SimNode node) {
    return Set.copyOf(
        Maps.filterValues(blocks, row -> row.getMembersList().contains(node.id)).keySet());
  }

  int racksOf(Collection<SimNode> some) {
    return (int) some.stream().map(node -> row(node).getAddress().getRack()).distinct().count();
  }

  /** The open blocks whose writers are gone. */
  Collection<BlockId> abandonedBlocks() {
    return abandonedByInode.values();
  }

  boolean hasGarbage() {
    return !garbage.isEmpty();
  }
}
