package io.ebbfs.namenode.replication;

import static java.util.Objects.requireNonNull;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReplicaChange.Kind;
import io.ebbfs.proto.rows.BlockRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the block map in step with committed edits, and with what datanodes report. */
final class BlockTracker {
  private final Ledger ledger;
  private final BlockMap blocks;
  private final Assessor assessor;
  private final CopyScheduler scheduler;
  private final DurabilityWaiters waiters;
  private final Outbox outbox;
  private long lastBlockId;

  BlockTracker(
      Ledger ledger,
      Assessor assessor,
      CopyScheduler scheduler,
      DurabilityWaiters waiters,
      Outbox outbox) {
    this.outbox = outbox;
    this.ledger = ledger;
    this.blocks = ledger.blocks();
    this.assessor = assessor;
    this.scheduler = scheduler;
    this.waiters = waiters;
  }

  long lastBlockId() {
    return lastBlockId;
  }

  void allocatedUpTo(long blockId) {
    lastBlockId = Math.max(lastBlockId, blockId);
  }

  void rowChanged(BlockId id, @Nullable BlockRow row) {
    Block before = blocks.find(id);
    if (row == null) {
      if (before != null) {
        remove(before);
      }
    } else if (before == null) {
      add(id, row);
    } else {
      Block after = before.reshaped(row.getLength(), termsOf(row));
      assessor.update(
          before.isOpen() && !after.isOpen() ? ledger.openBlocks().sealed(after) : after);
    }
    waiters.blockChanged(id);
  }

  private void add(BlockId id, BlockRow row) {
    List<Replica> pipeline = List.of();
    if (!row.hasLength()) {
      List<Datanode> members =
          row.getMembersList().stream()
              .map(member -> requireNonNull(ledger.nodes().find(new NodeId(member))))
              .toList();
      ledger.openBlocks().opened(id, members);
      pipeline = members.stream().map(Replica::unconfirmedOn).toList();
    }
    assessor.assess(blocks.add(id, row.getLength(), termsOf(row), pipeline));
  }

  private static Terms termsOf(BlockRow row) {
    return new Terms(row.getReplication(), row.getPolicy());
  }

  private void remove(Block block) {
    assessor.forget(block);
    ledger.openBlocks().forget(block.id());
    blocks.remove(block);
    block.replicas().forEach(replica -> ledger.invalidations().add(replica.node(), block.id()));
  }

  /** A disk holds a replica. Returns its block, if there is one. */
  @Nullable Block present(Disk disk, ReplicaChange report) {
    BlockId id = new BlockId(report.getBlockId());
    Datanode node = disk.node();
    Block block = blocks.find(id);
    if (report.getKind() == Kind.CORRUPT) {
      ledger.verifications().answered(node, id);
    }
    boolean whole =
        block == null || (report.getKind() != Kind.CORRUPT && report.getLength() >= block.length());
    if (whole) {
      scheduler.arrived(id, node);
    }
    if (block == null) {
      // An id that this namespace never gave out is not its to delete.
      if (id.value() <= lastBlockId) {
        ledger.invalidations().add(node, id);
      } else if (!ledger.safeMode().isOutOfDate()) {
        // Giving it out now would make this replica pass for another block's.
        String evidence =
            "This namespace is an old copy: %s holds %s, which is later".formatted(node, id);
        ledger.safeMode().setOutOfDate(evidence + ".");
        outbox.outOfDate(evidence);
      }
      return null;
    }
    Replica.State state = whole ? Replica.State.GOOD : Replica.State.BAD;
    if (ledger.invalidations().isOutstanding(node, id)) {
      state = Replica.State.DELETING;
    }
    assessor.update(block.with(new Replica(disk, state)));
    ledger.openBlocks().answered(id, node, report);
    waiters.blockChanged(id);
    return block;
  }

  /** A node has said that it holds no replica. */
  void absent(Datanode node, ReplicaChange report) {
    BlockId id = new BlockId(report.getBlockId());
    ledger.invalidations().answered(node, id);
    ledger.verifications().answered(node, id);
    Block block = blocks.find(id);
    if (block != null && block.on(node) != null) {
      lose(block, node);
      ledger.openBlocks().answered(id, node, report);
    } else if (block != null) {
      assessor.assess(block); // The node can be its target again.
    }
  }

  /** A node has read a replica again, and found it sound. */
  void verified(Datanode node, BlockId id) {
    List<Drain> asking = ledger.verifications().answered(node, id);
    Block block = blocks.find(id);
    if (!asking.isEmpty() && block != null) {
      ledger.tally().replicasVerified.increment();
      asking.forEach(drain -> drain.verified(id, node));
      assessor.assess(block);
    }
  }

  /** A node listed these before its maintenance. Its own report, if it has made one, is better. */
  void inventoried(Datanode node, List<Long> ids) {
    if (!node.isInMaintenance() || node.isBlockListKnown()) {
      return;
    }
    for (long id : ids) {
      Block block = blocks.find(new BlockId(id));
      if (block != null && block.on(node) == null) {
        assessor.update(block.with(Replica.unconfirmedOn(node)));
      }
    }
  }

  /** A full report has left out a block that was on this disk before it began. */
  void unlisted(Disk disk, int slot) {
    Block block = blocks.at(slot);
    Replica replica = block == null ? null : block.on(disk.node());
    if (block != null && replica != null && replica.disk().equals(disk)) {
      lose(block, disk.node());
    }
  }

  private void lose(Block block, Datanode node) {
    ledger.openBlocks().replicaLost(block.id(), node);
    // A drain answers for every block that its node held, and a pipeline keeps its members.
    assessor.update(
        node.isLeaving() || block.isOpen()
            ? block.with(Replica.unconfirmedOn(node))
            : assessor.strike(block, node));
  }
}
