package io.ebbfs.testcluster.sim;

import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.Window;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What must be true some time after the last fault. */
final class Convergence {
  private final World world;
  private final Journal journal;

  Convergence(World world) {
    this.world = world;
    this.journal = world.journal;
  }

  /** The first thing that is not yet as it should be. */
  Optional<String> flaw() {
    return inBlocks().or(this::inNodes).or(this::inNamenode);
  }

  private Optional<String> inNamenode() {
    MonitorCore core = world.namenode.run().core;
    if (!core.inspector().isSettled() || journal.hasGarbage()) {
      return Optional.of("the namenode has not settled");
    }
    if (core.tally().auditFindings.sum() > 0) {
      return Optional.of("the audit found a block wrongly filed");
    }
    for (Datanode node : core.nodes().all()) {
      for (Disk disk : node.disks()) {
        if (isCharged(disk.sending()) || isCharged(disk.receiving())) {
          return Optional.of("credit has leaked on " + node);
        }
      }
    }
    ClusterReport report = core.inspector().report(0);
    long queued = report.getNeededReplications() + report.getMissingBlocks();
    return queued == 0 && report.getBlocks() == journal.blocks().size()
        ? Optional.empty()
        : Optional.of(
            "the namenode has %d blocks, and %d are short".formatted(report.getBlocks(), queued));
  }

  private static boolean isCharged(Window window) {
    return window.copies() != 0 || window.bytes() != 0;
  }

  private Optional<String> inNodes() {
    for (NodeRow row : journal.nodes()) {
      SimNode node = world.nodeWithId(row.getAddress().getId());
      if (row.getAdminState() == AdminState.DECOMMISSION_INPROGRESS) {
        return Optional.of("the drain of " + node + " has not ended");
      }
      if (row.getDead() == node.isRunning()) {
        return Optional.of(
            node + (row.getDead() ? " is taken for dead" : " is down, but not dead"));
      }
    }
    return running().flatMap(node -> leftoverOn(node).stream()).findFirst();
  }

  private Optional<String> leftoverOn(SimNode node) {
    for (SimReplica replica : node.storage.all()) {
      BlockRow row = journal.block(replica.block);
      boolean unwanted =
          row == null
              ? replica.block <= journal.lastBlockId()
              : journal.isStaying(node) && !replica.isGood(row.getLength());
      if (unwanted) {
        return Optional.of(node + " still has a deleted or bad replica of blk_" + replica.block);
      }
    }
    return Optional.empty();
  }

  private Optional<String> inBlocks() {
    List<SimNode> inService = running().filter(journal::isStaying).toList();
    for (Map.Entry<Long, BlockRow> block : journal.blocks().entrySet()) {
      BlockRow row = block.getValue();
      Need need = Need.of(row, inService, journal, world.namenode.config());
      List<SimNode> holders =
          inService.stream()
              .filter(n -> n.storage.hasGood(block.getKey(), row.getLength()))
              .toList();
      if (!row.hasLength()) {
        return Optional.of("blk_" + block.getKey() + " is still open");
      }
      if (!need.isMetBy(holders, journal) || holders.size() > row.getReplication()) {
        return Optional.of("blk_%d has %s, and is on %s".formatted(block.getKey(), need, holders));
      }
    }
    return Optional.empty();
  }

  private Stream<SimNode> running() {
    return world.nodes().stream().filter(SimNode::isRunning);
  }
}
