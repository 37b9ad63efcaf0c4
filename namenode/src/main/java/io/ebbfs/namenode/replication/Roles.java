package io.ebbfs.namenode.replication;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Heartbeat;
import java.time.Duration;
import java.util.OptionalLong;

/** Turns the monitor from a standby's into the active's, and back. Its books serve both. */
final class Roles {
  /** A few of a datanode's tries to connect. */
  private static final Duration CONNECT_WITHIN = Duration.ofSeconds(3);

  private final EarlyBeats early = new EarlyBeats();
  private final Ledger ledger;
  private final Membership membership;
  private final CopyScheduler scheduler;
  private final BlockTracker tracker;
  private final Heartbeats heartbeats;
  private final Duration reportWithin;
  private String journaledOutOfDate = "";
  private OptionalLong gatheringSince = OptionalLong.empty();

  Roles(
      Ledger ledger,
      Membership membership,
      CopyScheduler scheduler,
      BlockTracker tracker,
      Heartbeats heartbeats,
      Timing timing) {
    this.reportWithin = timing.safeModeGrace();
    this.ledger = ledger;
    this.membership = membership;
    this.scheduler = scheduler;
    this.tracker = tracker;
    this.heartbeats = heartbeats;
  }

  void foundOutOfDate(String reason) {
    journaledOutOfDate = reason;
    ledger.safeMode().setOutOfDate(reason);
    ledger.sessions().setOutOfDate(ledger.safeMode().isOutOfDate());
  }

  /** What it had ordered is dropped by the datanodes when they see the next epoch. */
  void standBy() {
    setStandby(true);
    // Deposed and unaware, it took its successor's blocks for proof that it was an old copy.
    boolean droppedReports = ledger.safeMode().isOutOfDate() && journaledOutOfDate.isEmpty();
    foundOutOfDate(journaledOutOfDate);
    for (Datanode node : ledger.nodes().all()) {
      scheduler.lostTouch(node);
      ledger.invalidations().forget(node);
      ledger.verifications().forget(node);
      if (droppedReports) {
        membership.distrust(node);
      }
    }
    for (Drain drain : ledger.drains().all()) {
      drain.withdrawProof();
      drain.inventoried = false; // Its last pages may not have reached the log.
    }
  }

  /** The other namenode's deletes may be under way, so no replica justifies anything yet. */
  void takeOver() {
    setStandby(false);
    early.release(Long.MAX_VALUE, heartbeats::received);
    // A node may have told only the other namenode of its last copies, and die before it reports.
    ledger.nodes().all().forEach(Datanode::forgetBlockList);
    ledger.nodes().all().forEach(membership::distrust);
    // The other namenode may have given up on a node that this one hears, and is about to rely on.
    ledger.nodes().all().forEach(membership::journalLiveness);
    gatheringSince = OptionalLong.of(ledger.time().now());
    tick();
  }

  void tick() {
    if (gatheringSince.isEmpty()) {
      return;
    }
    long since = gatheringSince.getAsLong();
    boolean gathering = ledger.nodes().all().stream().anyMatch(node -> isOnItsWay(node, since));
    ledger.safeMode().setGathering(gathering);
    if (!gathering) {
      gatheringSince = OptionalLong.empty();
    }
  }

  /** The former active may have been in touch with a node that this one has yet to hear. */
  private boolean isOnItsWay(Datanode node, long since) {
    if (node.isLive()) {
      return !node.isBlockListKnown() && !ledger.time().hasPassed(reportWithin, since);
    }
    return !node.isBarred()
        && (node.isStaying() || node.isLeaving())
        && !ledger.time().hasPassed(CONNECT_WITHIN, since);
  }

  private void setStandby(boolean standby) {
    ledger.safeMode().setStandby(standby);
    ledger.sessions().setStandby(standby);
  }

  void received(Link link, Heartbeat beat) {
    Session session = ledger.sessions().on(link);
    if (!ledger.safeMode().isStandby()) {
      heartbeats.received(link, beat);
    } else if (early.add(link, beat)) {
      editsApplied();
    } else {
      early.forget(link);
      String why = "The standby is too far behind to take reports.";
      if (session == null) {
        link.close(new EbbException(ErrorCode.NOT_READY, "%s", why).toFailure());
      } else {
        membership.askToRegister(session, why);
      }
    }
  }

  long earlyReplicas() {
    return early.replicas();
  }

  void editsApplied() {
    early.release(tracker.lastBlockId(), heartbeats::received);
  }

  void linkBroke(Link link) {
    early.forget(link);
  }
}
