package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReportChunk;
import io.ebbfs.proto.ReportPermit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * Takes full reports from a few nodes at a time, disk by disk and chunk by chunk. When a disk's
 * report ends, what it neither listed nor added meanwhile is taken off that disk.
 */
final class FullReports {
  private static final int MAX_AT_ONCE = 6;

  /** One node's report. The first of its disks is the one that is being reported. */
  private static final class Report {
    final Session session;
    final Deque<Disk> disks;
    long id;
    RoaringBitmap unlisted = new RoaringBitmap();

    Report(Session session) {
      this.session = session;
      this.disks = new ArrayDeque<>(session.node().disks());
    }
  }

  private final Set<Datanode> waiting = new LinkedHashSet<>();
  private final Map<Datanode, Report> running = new HashMap<>();
  private final Deque<Report> finished = new ArrayDeque<>();
  private final Ledger ledger;
  private final BlockTracker tracker;
  private long lastId;

  FullReports(Ledger ledger, BlockTracker tracker) {
    this.ledger = ledger;
    this.tracker = tracker;
  }

  /** The node's replicas justify nothing until a report that begins after now has ended. */
  void demand(Datanode node) {
    node.setReported(false);
    ledger.verifications().forget(node);
    cancel(node);
    if (node.isLive()) {
      waiting.add(node);
    }
  }

  /** Frees the node's permit for another. */
  void cancel(Datanode node) {
    waiting.remove(node);
    running.remove(node);
  }

  boolean isIdle() {
    return waiting.isEmpty() && running.isEmpty();
  }

  boolean hasWork() {
    return !waiting.isEmpty() && running.size() < MAX_AT_ONCE;
  }

  /** Hands out permits, and passes on each node whose last disk is done. */
  void work(Consumer<Datanode> reported) {
    for (Iterator<Datanode> next = waiting.iterator();
        next.hasNext() && running.size() < MAX_AT_ONCE; ) {
      Session session = ledger.sessions().of(next.next());
      next.remove();
      if (session != null) {
        Report report = new Report(session);
        running.put(session.node(), report);
        beginDisk(report);
      }
    }
    while (!finished.isEmpty()) {
      Report report = finished.remove();
      if (running.remove(report.session.node(), report)) {
        reported.accept(report.session.node());
      }
    }
  }

  private void beginDisk(Report report) {
    if (report.disks.isEmpty()) {
      finished.add(report);
      return;
    }
    report.id = ++lastId;
    report.unlisted = ledger.blocks().slotsOn(report.disks.element()).clone();
    permit(report);
  }

  private static void permit(Report report) {
    String disk = report.disks.element().id();
    report
        .session
        .reply()
        .setPermit(ReportPermit.newBuilder().setReportId(report.id).setDiskId(disk));
  }

  void received(Datanode node, ReportChunk chunk) {
    Report report = running.get(node);
    if (report == null || report.id != chunk.getReportId()) {
      return;
    }
    Disk disk = report.disks.element();
    chunk.getReplicasList().forEach(replica -> present(disk, replica));
    if (!chunk.getLast()) {
      permit(report);
      return;
    }
    report.id = 0;
    ledger
        .sweeps()
        .start(
            report.unlisted,
            slot -> {
              if (report.equals(running.get(node))) {
                tracker.unlisted(disk, slot);
              }
            },
            () -> {
              if (report.equals(running.get(node))) {
                report.disks.remove();
                beginDisk(report);
              }
            });
  }

  /** A disk holds a replica, says a chunk or an incremental report. */
  void present(Disk disk, ReplicaChange replica) {
    Block block = tracker.present(disk, replica);
    Report report = running.get(disk.node());
    if (block != null && report != null && disk.equals(report.disks.peek())) {
      report.unlisted.remove(block.slot());
    }
  }
}
