package io.ebbfs.namenode.replication;

import static java.util.Objects.requireNonNull;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.nodes.Datanode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * Goes through some of the monitor's sets of blocks a slice at a time, and gives each block once.
 * The sets are not copied, and may change between slices. Only the monitor may add or take.
 */
final class BlockWalk {
  private final BlockMap blocks;
  private final Deque<RoaringBitmap> sets = new ArrayDeque<>();
  private final RoaringBitmap given = new RoaringBitmap();
  private int from;

  BlockWalk(BlockMap blocks) {
    this.blocks = blocks;
  }

  void add(RoaringBitmap slots) {
    sets.add(slots);
  }

  void addBlocksOf(Datanode node) {
    sets.addAll(blocks.slotsOf(node));
  }

  boolean isDone() {
    return sets.isEmpty();
  }

  List<Block> takeSlice() {
    List<Block> slice = new ArrayList<>();
    for (int step = 0; step < MonitorCore.BUDGET && !isDone(); step++) {
      int slot = (int) sets.element().nextValue(from);
      from = slot + 1;
      if (slot < 0) {
        sets.remove();
      } else if (given.checkedAdd(slot)) {
        slice.add(requireNonNull(blocks.at(slot)));
      }
    }
    return slice;
  }
}
