package io.ebbfs.namenode.blocks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Block to disks and disk to blocks, with no object for a block or a replica. It is soft state:
 * blocks come from the store, and replicas from reports. Any thread may {@link #find} a block; all
 * else belongs to the monitor.
 */
public final class BlockMap {
  private static final int SHARDS = 64;
  private static final int REPLICATION_BITS = 16;
  private static final int STATE_BITS = 2;
  private static final ImmutableList<Replica.State> STATES =
      ImmutableList.copyOf(Replica.State.values());

  private final NodeTable nodes;
  private final Shard[] shards = new Shard[SHARDS];
  private final RoaringBitmap allSlots = new RoaringBitmap();
  private final Map<Disk, RoaringBitmap> slotsByDisk = new HashMap<>();
  private final Holdings everything = new Holdings();
  private final Map<Datanode, Holdings> holdingsByNode = new HashMap<>();

  public BlockMap(NodeTable nodes) {
    this.nodes = nodes;
    Arrays.setAll(shards, i -> new Shard());
  }

  public @Nullable Block find(BlockId id) {
    int shard = shardOf(id);
    return unpack(shard, shards[shard].find(id.value()));
  }

  public @Nullable Block at(int slot) {
    return unpack(slot % SHARDS, shards[slot % SHARDS].at(slot / SHARDS));
  }

  /** A live view, not to be changed. */
  public RoaringBitmap slots() {
    return allSlots;
  }

  /** A live view, not to be changed. */
  public RoaringBitmap slotsOn(Disk disk) {
    return slotsByDisk.computeIfAbsent(disk, unused -> new RoaringBitmap());
  }

  /** The live view of each of the node's disks, and last that of its unknown disk. */
  public List<RoaringBitmap> slotsOf(Datanode node) {
    List<RoaringBitmap> sets = new ArrayList<>();
    node.disks().forEach(disk -> sets.add(slotsOn(disk)));
    sets.add(slotsOn(node.unknownDisk()));
    return sets;
  }

  /** The ids of the blocks in the first few of these slots, which must be in use. */
  public List<BlockId> firstIds(RoaringBitmap slots, int most) {
    return Arrays.stream(slots.limit(most).toArray())
        .mapToObj(slot -> requireNonNull(at(slot)).id())
        .toList();
  }

  public Holdings holdings() {
    return everything;
  }

  public Holdings holdingsOf(Datanode node) {
    return holdingsByNode.computeIfAbsent(node, unused -> new Holdings());
  }

  public Block add(BlockId id, long length, Terms terms, List<Replica> replicas) {
    int shard = shardOf(id);
    int slot = Math.addExact(Math.multiplyExact(shards[shard].nextRow(), SHARDS), shard);
    Block block = new Block(slot, id, length, terms, replicas);
    write(block);
    allSlots.add(slot);
    everything.add(block);
    replicas.forEach(replica -> link(block, replica));
    return block;
  }

  /** Stores a changed copy of a block that is in the map. */
  public void update(Block after) {
    Block before = requireNonNull(at(after.slot()));
    write(after);
    boolean reshaped = before.length() != after.length() || !before.terms().equals(after.terms());
    if (reshaped) {
      everything.subtract(before);
      everything.add(after);
    }
    for (Replica replica : before.replicas()) {
      if (reshaped || !after.replicas().contains(replica)) {
        unlink(before, replica);
      }
    }
    for (Replica replica : after.replicas()) {
      if (reshaped || !before.replicas().contains(replica)) {
        link(after, replica);
      }
    }
  }

  public void remove(Block block) {
    shards[block.slot() % SHARDS].remove(block.slot() / SHARDS);
    allSlots.remove(block.slot());
    everything.subtract(block);
    block.replicas().forEach(replica -> unlink(block, replica));
  }

  private void link(Block block, Replica replica) {
    slotsOn(replica.disk()).add(block.slot());
    holdingsOf(replica.node()).add(block);
    replica.disk().addHeld(heldBytes(block, replica));
  }

  private void unlink(Block block, Replica replica) {
    slotsOn(replica.disk()).remove(block.slot());
    holdingsOf(replica.node()).subtract(block);
    replica.disk().addHeld(-heldBytes(block, replica));
  }

  private static long heldBytes(Block block, Replica replica) {
    return replica.state() == Replica.State.DELETING ? 0 : block.length();
  }

  private static int shardOf(BlockId id) {
    return Math.floorMod(id.value(), SHARDS);
  }

  private void write(Block block) {
    int[] replicas = new int[block.replicas().size()];
    for (int i = 0; i < replicas.length; i++) {
      Replica replica = block.replicas().get(i);
      replicas[i] = ((replica.disk().index() + 1) << STATE_BITS) | STATES.indexOf(replica.state());
    }
    long shape = (block.length() << REPLICATION_BITS) | block.replication();
    shards[block.slot() % SHARDS].write(
        new Shard.Row(
            block.slot() / SHARDS, block.id().value(), shape, block.terms().policy(), replicas));
  }

  private @Nullable Block unpack(int shard, Shard.@Nullable Row row) {
    if (row == null) {
      return null;
    }
    List<Replica> replicas = new ArrayList<>(row.replicas().length);
    for (int packed : row.replicas()) {
      Disk disk = nodes.disk((packed >>> STATE_BITS) - 1);
      replicas.add(new Replica(disk, STATES.get(packed & ((1 << STATE_BITS) - 1))));
    }
    return new Block(
        row.number() * SHARDS + shard,
        new BlockId(row.id()),
        row.shape() >>> REPLICATION_BITS,
        new Terms((int) (row.shape() & ((1 << REPLICATION_BITS) - 1)), row.policy()),
        replicas);
  }
}
