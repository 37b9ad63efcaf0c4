package io.ebbfs.namenode.replication;

import static io.ebbfs.proto.Blocked.Reason.COPY_FAILING;
import static io.ebbfs.proto.Blocked.Reason.NO_READABLE_COPY;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.placement.Placement;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * Judges a block and files it under what it needs: a copy, a trim, a drain's attention, or nothing.
 * Whatever changes a block, or a node that holds it, ends here; nothing is found by rescanning.
 */
final class Assessor {
  private final RoaringBitmap surplus = new RoaringBitmap();
  private final RoaringBitmap withBadReplicas = new RoaringBitmap();
  private final RoaringBitmap missingSingles = new RoaringBitmap();
  private final BlockMap blocks;
  private final NodeTable nodes;
  private final SafeMode safeMode;
  private final Sweeps sweeps;
  private final Drains drains;
  private final OpenBlocks openBlocks;
  private final NeededReplications needed;
  private final PendingReplications pending;
  private final CopyFailures failures;
  private final Verifications verifications;
  private final Inquiries inquiries;
  private final Moves moves;
  private final Tally tally;
  private final CopyPlanner planner;

  Assessor(Ledger ledger, CopyPlanner planner) {
    this.blocks = ledger.blocks();
    this.nodes = ledger.nodes();
    this.safeMode = ledger.safeMode();
    this.sweeps = ledger.sweeps();
    this.drains = ledger.drains();
    this.openBlocks = ledger.openBlocks();
    this.needed = ledger.needed();
    this.pending = ledger.pending();
    this.failures = ledger.failures();
    this.verifications = ledger.verifications();
    this.inquiries = ledger.inquiries();
    this.moves = ledger.moves();
    this.tally = ledger.tally();
    this.planner = planner;
  }

  /** Blocks with a replica that can go. */
  RoaringBitmap surplus() {
    return surplus;
  }

  long countWithBadReplicas() {
    return withBadReplicas.getLongCardinality();
  }

  /** Missing blocks whose replication is 1. */
  long countMissingSingles() {
    return missingSingles.getLongCardinality();
  }

  void update(Block changed) {
    blocks.update(changed);
    assess(changed);
  }

  /** Has a set of blocks judged again, over the next turns. */
  void sweep(RoaringBitmap slots) {
    if (!slots.isEmpty() && !safeMode.isStarting()) {
      sweeps.start(slots, this::assess, () -> {});
    }
  }

  void sweep(Datanode node) {
    blocks.slotsOf(node).forEach(this::sweep);
  }

  void assess(BlockId id) {
    Block block = blocks.find(id);
    if (block != null) {
      assess(block);
    }
  }

  boolean assess(int slot) {
    Block block = blocks.at(slot);
    return block != null && assess(block);
  }

  /** Returns whether the block had been filed otherwise. */
  boolean assess(Block found) {
    if (safeMode.isStarting()) {
      return false;
    }
    tally.blocksJudged.increment();
    if (found.isOpen()) {
      return assessOpen(found);
    }
    Block block = tidy(found);
    Health health = Health.of(block, nodes.topology());
    List<Drain> waiting = drains.concerning(block);
    boolean news = false;
    for (Drain drain : waiting) {
      news |= drain.note(block, health);
      verifications.request(block, drain);
    }
    inquiries.note(block);
    Need need = planner.need(block, health, waiting);
    Priority priority = need == null ? null : need.priority();
    boolean hasSurplus = Surplus.victim(block, health, nodes.topology(), null) != null;
    news |= needed.set(block.slot(), priority);
    news |= mark(surplus, block, hasSurplus);
    mark(withBadReplicas, block, block.has(Replica.State.BAD));
    mark(missingSingles, block, health.isMissing() && block.replication() == 1);
    moves.follow(block, priority, hasSurplus);
    if (need == null || priority == Priority.PAUSED) {
      callOffCopies(block.id());
    } else {
      pursue(block, need, waiting);
    }
    return news;
  }

  private void pursue(Block block, Need need, List<Drain> waiting) {
    for (Copy copy : pending.of(block.id())) {
      // Its limit or its policy has changed, or it has become a repair.
      if (!copy.pacing().equals(need.pacing()) || !planner.allows(block, copy.target().node())) {
        pending.withdraw(copy);
      }
    }
    Need next = planner.next(block, need, waiting);
    if (next != null) {
      queue(block, next);
    }
  }

  private boolean assessOpen(Block found) {
    Block block = found;
    for (Replica replica : found.replicas()) {
      // A member stays one when its disk goes, and no walk of that node would find the block there.
      if (replica.disk().isGone()) {
        openBlocks.replicaLost(block.id(), replica.node());
        block = block.with(Replica.unconfirmedOn(replica.node()));
        blocks.update(block);
      }
    }
    boolean news = false;
    for (Drain drain : drains.concerning(block)) {
      news |= drain.noteOpen(block);
      openBlocks.recover(block.id());
    }
    inquiries.note(block);
    return news;
  }

  void queue(Block block, Need need) {
    List<Disk> sources = planner.sources(block);
    if (sources.isEmpty()) {
      needed.park(block.slot(), NO_READABLE_COPY);
    } else if (failures.isPaused(block.id())) {
      needed.park(block.slot(), COPY_FAILING);
    } else {
      // Its turn may be hours away, and until then it would still be shown as blocked.
      if (needed.isParked(block.slot())
          && !(planner.target(block, need) instanceof Placement.Impossible)) {
        needed.unpark(block.slot());
      }
      needed.offer(block.slot(), Lane.Kind.of(need), sources);
    }
  }

  /** Drops the entries of a sealed block that no drain needs and no report will confirm. */
  private Block tidy(Block block) {
    if (openBlocks.isSettling(block.id()) && !block.has(Replica.State.UNCONFIRMED)) {
      openBlocks.forget(block.id());
    }
    Block tidy = block;
    for (Replica replica : block.replicas()) {
      Datanode node = replica.node();
      if (node.isLeaving()) {
        if (replica.disk().isGone()) {
          tidy = tidy.with(Replica.unconfirmedOn(node));
        }
      } else if (replica.disk().isGone() || node.isWrittenOff() || isDisowned(block, replica)) {
        tidy = strike(tidy, node);
      }
    }
    if (!tidy.equals(block)) {
      blocks.update(tidy);
    }
    return tidy;
  }

  /**
   * Returns the block without a node's replica, for the caller to store. If the node is entering
   * maintenance it stops waiting for the block now, as nothing will lead from one to the other.
   */
  Block strike(Block block, Datanode node) {
    Drain drain = drains.of(node);
    if (drain != null) {
      drain.release(block);
    }
    return block.without(replica -> replica.node().equals(node));
  }

  private boolean isDisowned(Block block, Replica replica) {
    return replica.state() == Replica.State.UNCONFIRMED
        && replica.node().isLive()
        && replica.node().isReported()
        && !openBlocks.isSettling(block.id());
  }

  /** Unfiles a block that is about to leave the map, as its slot will be used again. */
  void forget(Block block) {
    drains.concerning(block).forEach(drain -> drain.release(block));
    inquiries.forget(block);
    moves.drop(block.slot());
    needed.set(block.slot(), null);
    List.of(surplus, withBadReplicas, missingSingles).forEach(set -> set.remove(block.slot()));
    callOffCopies(block.id());
  }

  private void callOffCopies(BlockId block) {
    pending.of(block).forEach(pending::withdraw);
    failures.forget(block);
  }

  private static boolean mark(RoaringBitmap set, Block block, boolean member) {
    return member ? set.checkedAdd(block.slot()) : set.checkedRemove(block.slot());
  }
}
