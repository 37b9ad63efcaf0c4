package io.ebbfs.namenode.replication;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.Window;
import io.ebbfs.proto.Command.Action;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Has holders read again the replicas that a drain wants verified, a few at a time on each disk.
 */
final class Verifications {
  private static final class Backlog {
    final RoaringBitmap queued = new RoaringBitmap();
    final Window window = new Window();
  }

  /** A drain that begins later has no use for this read, which may be older than it. */
  private record Asked(Disk disk, long bytes, List<Drain> drains) {}

  private final Map<Disk, Backlog> byDisk = new HashMap<>();
  private final Set<Disk> sendable = new LinkedHashSet<>();
  private final Table<Datanode, BlockId, Asked> asked = HashBasedTable.create();
  private final BlockMap blocks;
  private final Drains drains;
  private final Sessions sessions;

  Verifications(BlockMap blocks, Drains drains, Sessions sessions) {
    this.blocks = blocks;
    this.drains = drains;
    this.sessions = sessions;
  }

  /** Queues what a drain still wants read of a block that it has just taken note of. */
  void request(Block block, Drain drain) {
    for (Replica replica : wanted(block, drain)) {
      byDisk.computeIfAbsent(replica.disk(), unused -> new Backlog()).queued.add(block.slot());
      sendable.add(replica.disk());
    }
  }

  private static List<Replica> wanted(Block block, Drain drain) {
    return drain.toVerify.contains(block.slot()) && !drain.isPaused()
        ? drain.unverified(block)
        : List.of();
  }

  /** Returns true if it could do more without waiting. */
  boolean work(int budget) {
    for (int i = 0; i < budget && !sendable.isEmpty(); i++) {
      Disk disk = sendable.iterator().next();
      sendable.remove(disk);
      Backlog backlog = byDisk.get(disk);
      if (backlog != null && !backlog.queued.isEmpty() && backlog.window.hasCredit(false)) {
        int slot = backlog.queued.first();
        backlog.queued.remove(slot);
        ask(disk, backlog, blocks.at(slot));
        sendable.add(disk);
      }
    }
    return !sendable.isEmpty();
  }

  private void ask(Disk disk, Backlog backlog, @Nullable Block block) {
    if (block == null || asked.contains(disk.node(), block.id())) {
      return;
    }
    List<Drain> wanting =
        drains.concerning(block).stream()
            .filter(drain -> wanted(block, drain).stream().anyMatch(r -> r.disk().equals(disk)))
            .toList();
    if (!wanting.isEmpty()) {
      asked.put(disk.node(), block.id(), new Asked(disk, block.length(), wanting));
      backlog.window.charge(block.length(), false);
      sessions.tell(disk.node(), Action.DNA_VERIFY, block.id().value());
    }
  }

  /** Returns the drains for which the node had been asked. */
  @CanIgnoreReturnValue
  List<Drain> answered(Datanode node, BlockId block) {
    Asked question = asked.isEmpty() ? null : asked.remove(node, block);
    if (question != null) {
      requireNonNull(byDisk.get(question.disk())).window.release(question.bytes(), false);
      sendable.add(question.disk());
    }
    return question == null ? List.of() : question.drains();
  }

  /** The node's next full report has its blocks judged, and so asked for, again. */
  void forget(Datanode node) {
    asked.row(node).clear();
    byDisk.keySet().removeIf(disk -> disk.node().equals(node));
  }

  boolean isIdle() {
    return asked.isEmpty() && sendable.isEmpty();
  }
}
