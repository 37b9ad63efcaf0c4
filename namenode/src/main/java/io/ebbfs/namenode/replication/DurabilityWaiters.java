package io.ebbfs.namenode.replication;

import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.NO_SPACE;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.placement.PipelinePlanner;
import io.ebbfs.proto.Blocked.Reason;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writers that wait for a block to be reported by the minimum number of nodes. */
final class DurabilityWaiters {
  private static final Duration RECOVER_AFTER = Duration.ofSeconds(1);
  private static final Duration GIVE_UP_AFTER = Duration.ofSeconds(2);

  private record Waiter(
      BlockId block, long length, long since, Consumer<@Nullable EbbException> answer) {}

  private final ListMultimap<BlockId, Waiter> waiters =
      MultimapBuilder.linkedHashKeys().arrayListValues(1).build();
  private final Ledger ledger;
  private final MonitorTime time;
  private final int minReplication;

  DurabilityWaiters(Ledger ledger, int minReplication) {
    this.minReplication = minReplication;
    this.ledger = ledger;
    this.time = ledger.time();
  }

  void add(BlockId block, long length, Consumer<@Nullable EbbException> answer) {
    waiters.put(block, new Waiter(block, length, time.now(), answer));
    blockChanged(block);
  }

  void blockChanged(BlockId block) {
    if (waiters.containsKey(block)) {
      for (Iterator<Waiter> each = waiters.get(block).iterator(); each.hasNext(); ) {
        Waiter waiter = each.next();
        if (isMet(waiter)) {
          each.remove();
          waiter.answer().accept(null);
        }
      }
    }
  }

  private boolean isMet(Waiter waiter) {
    Block block = ledger.blocks().find(waiter.block());
    if (block == null) {
      return true;
    }
    List<Datanode> holders = block.holders(Standing.READABLE);
    if (block.isOpen()) {
      holders.removeIf(node -> ledger.openBlocks().lengthOn(block.id(), node) < waiter.length());
    }
    return holders.size() >= minimumFor(block);
  }

  private int minimumFor(Block block) {
    return Math.min(minReplication, block.replication());
  }

  void tick() {
    for (Waiter waiter : List.copyOf(waiters.values())) {
      Block block = ledger.blocks().find(waiter.block());
      EbbException failure = block == null ? null : hopeless(block);
      if (block != null && failure == null && time.hasPassed(GIVE_UP_AFTER, waiter.since())) {
        failure = notYet(block);
      }
      if (failure != null) {
        waiters.remove(waiter.block(), waiter);
        waiter.answer().accept(failure);
      } else if (time.hasPassed(RECOVER_AFTER, waiter.since())) {
        // A member died between its last ack and its report. Only a sealed block is repaired.
        ledger.openBlocks().recover(waiter.block());
      }
    }
  }

  /** Why the block will not get its copies until an operator acts, if that is so. */
  private @Nullable EbbException hopeless(Block block) {
    int needed = minimumFor(block);
    if (ledger.safeMode().expectsNodes()) {
      return null;
    }
    Set<Datanode> candidates = new HashSet<>(block.holders(Standing.READABLE));
    block.replicas().stream().map(Replica::node).filter(Datanode::isLive).forEach(candidates::add);
    ledger.nodes().targets().stream().limit(needed).forEach(candidates::add);
    if (candidates.size() < needed) {
      return PipelinePlanner.tooFewNodes(needed, candidates.size());
    }
    if (ledger.needed().parkedOn(Reason.NO_SPACE).contains(block.slot())
        && !mayStillArrive(block)) {
      return new EbbException(
          NO_SPACE,
          "No datanode has room for the copy of %s that would make it durable; delete files or add"
              + " space.",
          block.id());
    }
    return null;
  }

  private boolean mayStillArrive(Block block) {
    return ledger.openBlocks().isSettling(block.id()) || !ledger.pending().of(block.id()).isEmpty();
  }

  private EbbException notYet(Block block) {
    NeededReplications needed = ledger.needed();
    boolean queued = needed.contains(block.slot()) && !needed.isParked(block.slot());
    if (!ledger.safeMode().isOn() && (queued || !ledger.pending().of(block.id()).isEmpty())) {
      return new EbbException(IN_PROGRESS, "%s is being copied to make it durable.", block.id());
    }
    return new EbbException(
        NOT_READY,
        "Too few datanodes hold %s for it to be durable; see 'ebb dfsadmin -report'.",
        block.id());
  }
}
