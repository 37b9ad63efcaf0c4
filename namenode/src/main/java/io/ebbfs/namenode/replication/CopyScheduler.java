package io.ebbfs.namenode.replication;

import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_RACKS;
import static io.ebbfs.proto.Blocked.Reason.NO_SPACE;
import static io.ebbfs.proto.Blocked.Reason.STRICT_POLICY;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.placement.Placement;
import io.ebbfs.namenode.placement.Request;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.TransferFailure;
import io.ebbfs.proto.TransferFailure.Side;
import java.time.Duration;
import java.util.List;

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
  private long smallestParkedRepair = Long.MAX_VALUE;
  private long smallestParkedMove = Long.MAX_VALUE;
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
      if (lane.isEmpty()) {
        continue;
      }
      if (!canSend(lane)) {
        makeWayFor(lane);
      } else if (!lane.kind().pacing().isOpen()) {
        needed.awaitThrottle(lane);
      } else if (pending.holdAllCredit() && lane.hasJustFoundTargetsBusy(ledger.time())) {
        needed.awaitTargets(lane);
      } else {
        serve(lane);
      }
    }
    return true;
  }

  private boolean canSend(Lane lane) {
    Disk source = lane.source();
    return source.sending().hasCredit(lane.kind().pacing().isLimited())
        && source.node().copiesSending() < ceilings.maxStreams();
  }

  /** A copy under a limit may keep a stream for minutes, which repair must not wait for. */
  private void makeWayFor(Lane lane) {
    Datanode source = lane.source().node();
    if (lane.kind().priority().isRepair() && source.copiesSending() >= ceilings.maxStreams()) {
      pending.involving(source).stream()
          .filter(copy -> copy.pacing().isLimited() && copy.source().node().equals(source))
          .forEach(pending::withdraw);
    }
  }

  private void serve(Lane lane) {
    int slot = lane.take();
    if (tryToCopy(slot, lane) || lane.passOver(slot)) {
      needed.resume(lane);
    } else {
      lane.foundTargetsBusy(ledger.time());
      needed.awaitTargets(lane);
    }
  }

  /** Returns false if the block must stay in the lane, as its targets are busy. */
  private boolean tryToCopy(int slot, Lane lane) {
    Block block = needed.contains(slot) ? ledger.blocks().at(slot) : null;
    if (block == null
        || ledger.failures().isPaused(block.id())
        || !planner.sources(block).contains(lane.source())) {
      return true;
    }
    List<Drain> waiting = ledger.drains().concerning(block);
    Need need = planner.need(block, Health.of(block, ledger.nodes().topology()), waiting);
    Need next = need == null ? null : planner.next(block, need, waiting);
    if (need == null || next == null) {
      return true;
    }
    if (!Lane.Kind.of(next).equals(lane.kind())) {
      assessor.queue(block, next);
      return true;
    }
    Placement placement = planner.target(block, next);
    if (placement instanceof Placement.Impossible impossible) {
      park(block, next.priority(), impossible.reason());
      return true;
    }
    needed.unpark(slot);
    if (placement instanceof Placement.Chosen chosen) {
      double maxFill = next.priority().isRepair() ? 0 : planner.maxFill();
      pending.start(block, lane.source(), chosen.disk(), next.pacing(), maxFill);
      startedThisIteration++;
      lane.madeProgress();
      Need further = planner.next(block, need, waiting);
      if (further != null) {
        assessor.queue(block, further);
      }
      return true;
    }
    return false;
  }

  private void park(Block block, Priority priority, Reason reason) {
    if (priority == Priority.BALANCING) {
      ledger.moves().drop(block.slot());
      assessor.assess(block);
      return;
    }
    needed.park(block.slot(), reason);
    if (priority.isRepair()) {
      smallestParkedRepair = Math.min(smallestParkedRepair, block.length());
    } else {
      smallestParkedMove = Math.min(smallestParkedMove, block.length());
    }
  }

  /** A node has reported a replica. The caller judges the block again. */
  void arrived(BlockId id, Datanode node) {
    Copy copy = pending.find(id, node);
    if (copy != null) {
      end(copy);
      ledger.tally().copiesDone.increment();
      ledger.tally().bytesCopied.add(copy.bytes());
      drainsOf(copy).forEach(drain -> drain.copied(copy));
    }
  }

  private List<Drain> drainsOf(Copy copy) {
    Block block = ledger.blocks().find(copy.block());
    return block == null ? List.of() : ledger.drains().concerning(block);
  }

  void failed(Datanode source, TransferFailure failure) {
    Copy copy = pending.find(failure.getTransferId());
    if (copy != null && copy.source().node().equals(source)) {
      fail(copy, failure.getSide(), failure.getCause());
    }
  }

  private void fail(Copy copy, Side blamed, Failure cause) {
    Block block = ledger.blocks().find(copy.block());
    if (block != null && !pending.isWithdrawn(copy)) {
      ledger.failures().record(copy, blamed);
      ledger.moves().drop(block.slot());
      if (blamed == Side.TARGET && cause.getCode() == ErrorCode.NODE_LEAVING) {
        countTargetLeaving(copy);
      } else if (blamed == Side.TARGET && cause.getCode() == ErrorCode.NO_SPACE) {
        ledger.tally().refusedAsFull.increment();
        drainsOf(copy).forEach(drain -> drain.counts.targetFull++);
      } else {
        countFailure(copy, cause.getMessage());
      }
    }
    giveUp(copy);
  }

  private void countTargetLeaving(Copy copy) {
    ledger.tally().refusedAsLeaving.increment();
    drainsOf(copy).forEach(drain -> drain.counts.targetLeaving++);
  }

  private void countFailure(Copy copy, String why) {
    ledger.tally().copiesFailed.increment();
    drainsOf(copy).forEach(drain -> drain.counts.failedCopies++);
    if (!failureNoticed) {
      failureNoticed = true;
      outbox.notice(
          "Copying %s from %s to %s failed and will be tried again: %s"
              .formatted(copy.block(), copy.source().node(), copy.target().node(), why));
    }
  }

  private void giveUp(Copy copy) {

    end(copy);
    assessor.assess(copy.block());
  }

  private void end(Copy copy) {
    pending.end(copy);
    // Those that have waited go first, or one source would keep a target to itself.
    needed.resumeLanesAwaitingTargets();
    copy.source().node().disks().forEach(needed::resumeLanesOf);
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
      if (copy.target().node().equals(node) && !pending.isWithdrawn(copy)) {
        countTargetLeaving(copy);
        pending.withdraw(copy);
        assessor.assess(copy.block());
      }
    }
  }

  /** Blocks that found no target may find one now. */
  void targetsChanged() {
    assessor.sweep(needed.parkedOn(NOT_ENOUGH_NODES));
    assessor.sweep(needed.parkedOn(NOT_ENOUGH_RACKS));
    retryThoseWithoutSpace();
    needed.resumeLanesAwaitingTargets();
  }

  private void retryThoseWithoutSpace() {
    assessor.sweep(needed.parkedOn(NO_SPACE));
    assessor.sweep(needed.parkedOn(STRICT_POLICY));
  }

  /** Has the copies in flight follow a pause or a limit, before the walk of a whole node would. */
  void limitsChanged() {
    assessor.sweep(pending.slots());
  }

  void spaceGrewOn(Disk disk) {
    spaceAppeared |=
        disk.roomBelow(Request.FULL) >= smallestParkedRepair
            || disk.roomBelow(planner.maxFill()) >= smallestParkedMove;
  }

  void setCeilings(Ceilings ceilings) {
    this.ceilings = ceilings;
    planner.setMaxFill(ceilings.maxFill());
    ledger.nodes().all().forEach(node -> node.disks().forEach(needed::resumeLanesOf));
    targetsChanged();
  }

  void newIteration() {
    startedThisIteration = 0;
    failureNoticed = false;
  }

  void tick() {
    for (Copy silent : pending.olderThan(ceilings.pendingTimeout())) {
      ledger.tally().copiesTimedOut.increment();
      // It is not withdrawn: a copy that is merely slow may yet be the first to arrive.
      fail(
          silent,
          Side.UNKNOWN,
          Failure.newBuilder().setMessage("nothing was heard of it in time.").build());
    }
    ledger.failures().takeResumed().forEach(assessor::assess);
    ledger.throttles().tick(ledger.drains().all());
    needed.resumeThrottledLanes();
    // Free space moves with every write, so its rises are gathered; proofs need a pause in sweeps.
    if (spaceAppeared
        && ledger.sweeps().isIdle()
        && ledger.time().hasPassed(SPACE_RECHECK, spaceRecheckedAt)) {
      spaceAppeared = false;
      spaceRecheckedAt = ledger.time().now();
      smallestParkedRepair = Long.MAX_VALUE;
      smallestParkedMove = Long.MAX_VALUE;
      retryThoseWithoutSpace();
      needed.resumeLanesAwaitingTargets();
    }
  }
}
