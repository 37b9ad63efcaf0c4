package io.ebbfs.namenode.replication;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Heartbeat;

/** Turns the monitor from a standby's into the active's, and back. Its books serve both. */
final class Roles {
  private final EarlyBeats early = new EarlyBeats();
  private final Ledger ledger;
  private final Membership membership;
  private final CopyScheduler scheduler;
  private final BlockTracker tracker;
  private final Heartbeats heartbeats;
  private String journaledOutOfDate = "";

  Roles(
      Ledger ledger,
      Membership membership,
      CopyScheduler scheduler,
      BlockTracker tracker,
      Heartbeats heartbeats) {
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
    ledger.drains().all().forEach(Drain::withdrawProof);
  }

  /** The other namenode's deletes may be under way, so no replica justifies anything yet. */
  void takeOver() {
    setStandby(false);
    early.release(Long.MAX_VALUE, heartbeats::received);
    ledger.nodes().all().forEach(membership::distrust);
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

  void editsApplied() {
    early.release(tracker.lastBlockId(), heartbeats::received);
  }

  void linkBroke(Link link) {
    early.forget(link);
  }
}
