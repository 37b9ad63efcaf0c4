package io.ebbfs.namenode.blocks;

import com.google.common.collect.ImmutableSortedMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectAVLTreeMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectSortedMap;

/** Running totals of a set of blocks by replication, so that no admin command need count them. */
public final class Holdings {
  /** So many blocks, of so many bytes in all. */
  public record Total(long blocks, long bytes) {
    public static final Total NONE = new Total(0, 0);

    public Total plus(Total other) {
      return new Total(blocks + other.blocks, bytes + other.bytes);
    }
  }

  private final Int2ObjectSortedMap<Total> byReplication = new Int2ObjectAVLTreeMap<>();

  public ImmutableSortedMap<Integer, Total> byReplication() {
    return ImmutableSortedMap.copyOf(byReplication);
  }

  public Total total() {
    return byReplication.values().stream().reduce(Total.NONE, Total::plus);
  }

  public int highestReplication() {
    return byReplication.isEmpty() ? 0 : byReplication.lastIntKey();
  }

  void add(Block block) {
    change(block.replication(), new Total(1, block.length()));
  }

  void subtract(Block block) {
    change(block.replication(), new Total(-1, -block.length()));
  }

  private void change(int replication, Total by) {
    Total total = byReplication.getOrDefault(replication, Total.NONE).plus(by);
    if (total.blocks() == 0) {
      byReplication.remove(replication);
    } else {
      byReplication.put(replication, total);
    }
  }
}
