package io.ebbfs.namenode.replication;

import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.placement.PlacementPolicy;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * A copy of the nodes, disks, pools and policies, with a planner of its own. It holds no blocks and
 * shares nothing that changes, so once the monitor has made it, another thread may have it.
 */
final class PretendCluster {
  /** Fixed, so that the same cluster gives the same forecast. */
  private static final long SEED = 1;

  final NodeTable nodes;
  final Drains drains;
  final CopyPlanner planner;
  private final Map<Disk, Disk> standIns = new HashMap<>();

  /** The rows take the place of the nodes' own. No drain is paused. */
  PretendCluster(NodeTable real, Ledger blank, Map<NodeId, NodeRow> rows, double maxFill) {
    nodes = blank.nodes();
    drains = blank.drains();
    planner =
        new CopyPlanner(blank, new PlacementPolicy(nodes, new SplittableRandom(SEED)), maxFill);
    for (Datanode node : real.all()) {
      nodes.setPool(node.pool(), real.poolRow(node.pool()));
      drains.follow(copy(node, rows.getOrDefault(node.id(), node.row())), Long.MAX_VALUE);
    }
    real.topology().policies().forEach(nodes::setPolicy);
    nodes.recount();
  }

  private Datanode copy(Datanode real, NodeRow row) {
    Datanode node =
        nodes.add(
            real.id(),
            row.toBuilder().setDrain(row.getDrain().toBuilder().setPaused(false)).build());
    node.setLiveness(node.isBarred() ? Liveness.DEAD : real.liveness());
    // A block list becomes known by a report, and stays known when the node is no longer reported.
    node.setReported(real.isBlockListKnown());
    node.setReported(real.isReported());
    node.setFailedDisks(real.failedDisks());
    for (Disk disk : real.disks()) {
      Disk standIn = nodes.addDisk(node, disk.status());
      standIn.addHeld(disk.heldBytes());
      standIns.put(disk, standIn);
    }
    return node;
  }

  /** A real block with its replicas on the pretend disks. */
  Block adopt(Block real) {
    List<Replica> replicas = new ArrayList<>(real.replicas().size());
    for (Replica replica : real.replicas()) {
      Disk disk = standIns.get(replica.disk());
      Datanode node = nodes.find(replica.node().id());
      if (disk != null) {
        replicas.add(new Replica(disk, replica.state()));
      } else if (node != null) {
        replicas.add(new Replica(node.unknownDisk(), stateOffDisk(replica)));
      }
    }
    return new Block(real.slot(), real.id(), real.length(), real.terms(), replicas);
  }

  private static Replica.State stateOffDisk(Replica replica) {
    return replica.disk().isGone() ? Replica.State.UNCONFIRMED : replica.state();
  }

  /** Takes up the room of a copy, and returns the block that has it. */
  Block land(Block block, Disk target) {
    DiskStatus before = target.status();
    target.setStatus(
        before.toBuilder()
            .setUsedBytes(before.getUsedBytes() + block.length())
            .setRemainingBytes(before.getRemainingBytes() - block.length())
            .build());
    target.addHeld(block.length());
    return block.with(new Replica(target, Replica.State.GOOD));
  }
}
