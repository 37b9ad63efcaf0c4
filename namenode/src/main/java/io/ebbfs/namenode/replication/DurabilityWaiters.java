package io.ebbfs.namenode.replication;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/** Writers that wait for a block to be reported by the minimum number of nodes. */
final class DurabilityWaiters {
  private static final Duration RECOVER_AFTER = Duration.ofSeconds(1);
  private static final Duration GIVE_UP_AFTER = Duration.ofSeconds(5);

  private record Waiter(BlockId block, long length, long since, Consumer<Boolean> answer) {}

  private final ListMultimap<BlockId, Waiter> waiters =
      MultimapBuilder.linkedHashKeys().arrayListValues(1).build();
  private final BlockMap blocks;
  private final OpenBlocks openBlocks;
  private final MonitorTime time;
  private final int minReplication;

  DurabilityWaiters(BlockMap blocks, OpenBlocks openBlocks, MonitorTime time, int minReplication) {
    this.blocks = blocks;
    this.openBlocks = openBlocks;
    this.time = time;
    this.minReplication = minReplication;
  }

  void add(BlockId block, long length, Consumer<Boolean> answer) {
    waiters.put(block, new Waiter(block, length, time.now(), answer));
    blockChanged(block);
  }

  void blockChanged(BlockId block) {
    if (waiters.containsKey(block)) {
      for (Iterator<Waiter> each = waiters.get(block).iterator(); each.hasNext(); ) {
        Waiter waiter = each.next();
        if (isMet(waiter)) {
          each.remove();
          waiter.answer().accept(true);
        }
      }
    }
  }

  private boolean isMet(Waiter waiter) {
    Block block = blocks.find(waiter.block());
    if (block == null) {
      return true;
    }
    List<Datanode> holders = block.holders(Standing.READABLE);
    if (block.isOpen()) {
      holders.removeIf(node -> openBlocks.lengthOn(block.id(), node) < waiter.length());
    }
    return holders.size() >= Math.min(minReplication, block.replication());
  }

  void tick() {
    for (Waiter waiter : List.copyOf(waiters.values())) {
      if (time.hasPassed(GIVE_UP_AFTER, waiter.since())) {
        waiters.remove(waiter.block(), waiter);
        waiter.answer().accept(false);
      } else if (time.hasPassed(RECOVER_AFTER, waiter.since())) {
        // A member died between its last ack and its report. Only a sealed block is repaired.
        openBlocks.recover(waiter.block());
      }
    }
  }
}
