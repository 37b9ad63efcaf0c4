package io.ebbfs.namenode.replication;

import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_RACKS;
import static io.ebbfs.proto.Blocked.Reason.NO_SPACE;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.placement.Placement;
import io.ebbfs.proto.TransferFailure;
import io.ebbfs.proto.TransferFailure.Side;
import java.time.Duration;

/** Starts a copy whenever a source and a target both have credit, and follows it to its end. */
final class CopyScheduler {
  private static final Duration SPACE_RECHECK = Duration.ofSeconds(1);

  private final Ledger ledger;
  private final NeededReplications needed;
  private final PendingReplications pending;
  private final Assessor assessor;
  private final CopyPlanner planner;
  private final Outbox outbox;
  private Ceilings ceilings;
  private long startedThisIteration;
  private long smallestWithoutSpace = Long.MAX_VALUE;
  private boolean spaceAppeared;
  private long spaceRecheckedAt;
  private boolean failureNoticed;

  CopyScheduler(
      Ledger ledger, Assessor assessor, CopyPlanner planner, Ceilings ceilings, Outbox outbox) {
    this.ledger = ledger;
    this.needed = ledger.needed();
    this.pending = ledger.pending();
    this.assessor = assessor;
    this.planner = planner;
    this.ceilings = ceilings;
    this.outbox = outbox;
  }

  /** Returns true if it could do more without waiting. */
  boolean work(int budget) {
    long quota = (long) ceilings.workMultiplier() * ledger.nodes().liveCount();
    for (int i = 0; i < budget; i++) {
      Lane lane = startedThisIteration < quota ? needed.nextLane() : null;
      if (lane == null) {
        return false;
      }
      // A lane without credit is resumed when one of its node's copies ends.
      if (!lane.isEmpty() && canSend(lane.source())) {
        serve(lane);
      }
    }
    return true;
  }

  private boolean canSend(Disk source) {
    return source.sending().hasCredit() && source.node().copiesSending() < ceilings.maxStreams();
  }

  private void serve(Lane lane) {
    int slot = lane.take();
    if (tryToCopy(slot, lane) || lane.passOver(slot)) {
      needed.resume(lane);
    } else {
      needed.awaitTargets(lane);
    }
  }

  /** Returns false if the block must stay in the lane, as its targets are busy. */
  private boolean tryToCopy(int slot, Lane lane) {
    Block block = needed.at(lane.priority()).contains(slot) ? ledger.blocks().at(slot) : null;
    if (block == null
        || ledger.failures().isPaused(block.id())
        || !planner.sources(block).contains(lane.source())) {
      return true;
    }
    Health health = Health.of(block, ledger.nodes().topology());
    boolean drained = !ledger.drains().concerning(block).isEmpty();
    if (planner.isCovered(block, health, drained)) {
      return true;
    }
    Placement placement = planner.target(block, health, drained);
    if (placement instanceof Placement.Impossible impossible) {
      needed.park(slot, impossible.reason());
      smallestWithoutSpace = Math.min(smallestWithoutSpace, block.length());
      return true;
    }
    needed.unpark(slot);
    if (placement instanceof Placement.Chosen chosen) {
      pending.start(block, lane.source(), chosen.disk());
      startedThisIteration++;
      lane.madeProgress();
      if (!planner.isCovered(block, health, drained)) {
        lane.add(slot);
      }
      return true;
    }
    return false;
  }

  /** A node has reported a replica. The caller judges the block again. */
  void arrived(BlockId block, Datanode node) {
    Copy copy = pending.find(block, node);
    if (copy != null) {
      end(copy);
      ledger.tally().copiesDone.increment();
      ledger.tally().bytesCopied.add(copy.bytes());
    }
  }

  void failed(Datanode source, TransferFailure failure) {
    Copy copy = pending.find(failure.getTransferId());
    if (copy != null && copy.source().node().equals(source)) {
      fail(copy, failure.getSide(), failure.getCause().getMessage());
    }
  }

  private void fail(Copy copy, Side blamed, String why) {
    Block block = ledger.blocks().find(copy.block());
    if (block != null && !pending.isWithdrawn(copy)) {
      ledger.failures().record(copy, blamed);
      ledger.tally().copiesFailed.increment();
      ledger.drains().concerning(block).forEach(drain -> drain.failedCopies++);
      if (!failureNoticed) {
        failureNoticed = true;
        outbox.notice(
            "Copying %s from %s to %s failed and will be tried again: %s"
                .formatted(copy.block(), copy.source().node(), copy.target().node(), why));
      }
    }
    giveUp(copy);
  }

  private void giveUp(Copy copy) {
    end(copy);
    assessor.assess(copy.block());
  }

  private void end(Copy copy) {
    pending.end(copy);
    copy.source().node().disks().forEach(needed::resumeLanesOf);
    needed.resumeLanesAwaitingTargets();
  }

  /** Gives up the copies of a node that can no longer be relied on to tell their outcome. */
  void lostTouch(Datanode node) {
    for (Copy copy : pending.involving(node)) {
      pending.withdraw(copy);
      giveUp(copy);
    }
  }

  /** Withdraws the copies to a node that may have no new replicas. */
  void stopFilling(Datanode node) {
    for (Copy copy : pending.involving(node)) {
      if (copy.target().node().equals(node)) {
        pending.withdraw(copy);
        assessor.assess(copy.block());
      }
    }
  }

  /** Blocks that found no target may find one now. */
  void targetsChanged() {
    assessor.sweep(needed.parkedOn(NOT_ENOUGH_NODES));
    assessor.sweep(needed.parkedOn(NOT_ENOUGH_RACKS));
    assessor.sweep(needed.parkedOn(NO_SPACE));
    needed.resumeLanesAwaitingTargets();
  }

  void spaceGrewTo(long remainingBytes) {
    spaceAppeared |= remainingBytes >= smallestWithoutSpace;
  }

  void setCeilings(Ceilings ceilings) {
    this.ceilings = ceilings;
    ledger.nodes().all().forEach(node -> node.disks().forEach(needed::resumeLanesOf));
  }

  void newIteration() {
    startedThisIteration = 0;
    failureNoticed = false;
  }

  void tick() {
    for (Copy silent : pending.olderThan(ceilings.pendingTimeout())) {
      ledger.tally().copiesTimedOut.increment();
      // It is not withdrawn: a copy that is merely slow may yet be the first to arrive.
      fail(silent, Side.UNKNOWN, "nothing was heard of it in time.");
    }
    ledger.failures().takeResumed().forEach(assessor::assess);
    // Free space moves with every write, so its rises are gathered.
    if (spaceAppeared && ledger.time().hasPassed(SPACE_RECHECK, spaceRecheckedAt)) {
      spaceAppeared = false;
      spaceRecheckedAt = ledger.time().now();
      smallestWithoutSpace = Long.MAX_VALUE;
      assessor.sweep(needed.parkedOn(NO_SPACE));
    }
  }
}
