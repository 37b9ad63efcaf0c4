package io.ebbfs.namenode.replication;

import static java.util.Objects.requireNonNull;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.Heartbeat;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.ReplicaChange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a beat apart, and gives each part to whatever it concerns. */
final class Heartbeats {
  private final Ledger ledger;
  private final Membership membership;
  private final FullReports fullReports;
  private final BlockTracker tracker;
  private final CopyScheduler scheduler;
  private final Assessor assessor;

  Heartbeats(
      Ledger ledger,
      Membership membership,
      FullReports fullReports,
      BlockTracker tracker,
      CopyScheduler scheduler,
      Assessor assessor) {
    this.ledger = ledger;
    this.membership = membership;
    this.fullReports = fullReports;
    this.tracker = tracker;
    this.scheduler = scheduler;
    this.assessor = assessor;
  }

  void received(Link link, Heartbeat beat) {
    Session session = ledger.sessions().on(link);
    if (session == null && beat.hasRegistration()) {
      Registration registration = beat.getRegistration();
      Datanode node = ledger.nodes().find(new NodeId(registration.getAddress().getId()));
      session = membership.connect(requireNonNull(node), registration, link);
    }
    if (session == null) {
      return;
    }
    if (!session.accept(beat.getSequence())
        || !beat.getChangesList().stream().allMatch(change -> isWellFormed(change, beat))) {
      membership.askToRegister(session, "A heartbeat was out of order or malformed.");
      return;
    }
    Datanode node = session.node();
    membership.heard(node);
    List<@Nullable Disk> disks = updateDisks(node, beat.getDisksList());
    for (ReplicaChange change : beat.getChangesList()) {
      apply(node, disks, change);
    }
    beat.getFailedTransfersList().forEach(failure -> scheduler.failed(node, failure));
    if (beat.hasReport()) {
      fullReports.received(node, beat.getReport());
    }
    session.answered(beat.getAnsweredChallenge());
  }

  private static boolean isWellFormed(ReplicaChange change, Heartbeat beat) {
    return switch (change.getKind()) {
      case STORED, SALVAGED, CORRUPT ->
          change.getDisk() >= 0 && change.getDisk() < beat.getDisksCount();
      case ABSENT, DELETE_DROPPED, VERIFIED -> true;
      case UNRECOGNIZED -> false;
    };
  }

  private void apply(Datanode node, List<@Nullable Disk> disks, ReplicaChange change) {
    switch (change.getKind()) {
      case ABSENT -> tracker.absent(node, change);
      case VERIFIED -> tracker.verified(node, new BlockId(change.getBlockId()));
      case DELETE_DROPPED -> {
        // The replica stays counted as gone until a report shows it, and is then judged afresh.
        ledger.invalidations().dropped(node, new BlockId(change.getBlockId()));
        membership.distrust(node);
      }
      default -> {
        Disk disk = disks.get(change.getDisk());
        if (disk != null) {
          fullReports.present(disk, change);
        }
      }
    }
  }

  /** Returns the disks in the beat's order, with null for one that has failed. */
  private List<@Nullable Disk> updateDisks(Datanode node, List<DiskStatus> statuses) {
    List<@Nullable Disk> listed = new ArrayList<>(statuses.size());
    for (DiskStatus status : statuses) {
      listed.add(status.getFailed() ? null : updateDisk(node, status));
    }
    node.setFailedDisks(Collections.frequency(listed, null));
    for (Disk disk : node.disks()) {
      if (!listed.contains(disk)) {
        ledger.nodes().removeDisk(disk);
        assessor.sweep(ledger.blocks().slotsOn(disk));
        scheduler.lostTouch(node);
        membership.distrust(node);
      }
    }
    return listed;
  }

  private Disk updateDisk(Datanode node, DiskStatus status) {
    for (Disk disk : node.disks()) {
      if (disk.id().equals(status.getId())) {
        boolean grew = status.getRemainingBytes() > disk.status().getRemainingBytes();
        disk.setStatus(status);
        if (grew) {
          scheduler.spaceGrewOn(disk);
        }
        return disk;
      }
    }
    membership.distrust(node);
    return ledger.nodes().addDisk(node, status);
  }
}
