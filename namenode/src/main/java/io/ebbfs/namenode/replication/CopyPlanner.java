package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.placement.Placement;
import io.ebbfs.namenode.placement.PlacementPolicy;
import io.ebbfs.namenode.placement.PlacementPolicy.Request;
import io.ebbfs.proto.AdminState;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Says whether a short block needs one more copy begun, from where and to where. */
final class CopyPlanner {
  private final PendingReplications pending;
  private final CopyFailures failures;
  private final OpenBlocks openBlocks;
  private final Invalidations invalidations;
  private final PlacementPolicy policy;

  CopyPlanner(Ledger ledger, PlacementPolicy policy) {
    this.pending = ledger.pending();
    this.failures = ledger.failures();
    this.openBlocks = ledger.openBlocks();
    this.invalidations = ledger.invalidations();
    this.policy = policy;
  }

  /** Whether the block will have what it needs once the copies on their way have come. */
  boolean isCovered(Block block, Health health, boolean drained) {
    return Spread.over(keepers(block, drained)).meets(health.required());
  }

  private List<Datanode> keepers(Block block, boolean drained) {
    List<Datanode> keepers = block.holders(drained ? Standing.FRESH : Standing.STAYING);
    for (Copy copy : pending.of(block.id())) {
      if (!pending.isWithdrawn(copy) && !keepers.contains(copy.target().node())) {
        keepers.add(copy.target().node());
      }
    }
    if (openBlocks.isSettling(block.id())) {
      for (Replica replica : block.replicas()) {
        Datanode node = replica.node();
        boolean expected =
            replica.state() == Replica.State.UNCONFIRMED && node.isStaying() && node.isLive();
        if (expected && !keepers.contains(node)) {
          keepers.add(node);
        }
      }
    }
    return keepers;
  }

  /** Every live holder, but one that failed or is decommissioned only as a last resort. */
  List<Disk> sources(Block block) {
    List<Disk> best = new ArrayList<>(block.replicas().size());
    int bestRank = Integer.MAX_VALUE;
    for (Replica replica : block.replicas()) {
      Datanode node = replica.node();
      if (replica.standing() == Standing.NONE || !node.isLive()) {
        continue;
      }
      int rank =
          (failures.failedToSend(block.id(), node) ? 2 : 0)
              + (node.adminState() == AdminState.DECOMMISSIONED ? 1 : 0);
      if (rank < bestRank) {
        best.clear();
        bestRank = rank;
      }
      if (rank == bestRank) {
        best.add(replica.disk());
      }
    }
    return best;
  }

  Placement target(Block block, Health health, boolean drained) {
    List<Datanode> keepers = keepers(block, drained);
    Set<Datanode> failed = failures.failedTargets(block.id());
    Predicate<Datanode> canTake = node -> canTake(block, node);
    Predicate<Datanode> untried = canTake.and(node -> !failed.contains(node));
    Placement placement =
        policy.place(new Request(block.length(), health.required(), keepers, untried, true));
    return placement instanceof Placement.Impossible && !failed.isEmpty()
        ? policy.place(new Request(block.length(), health.required(), keepers, canTake, true))
        : placement;
  }

  /** A bad replica may be replaced in place. An unanswered delete would take the new one along. */
  private boolean canTake(Block block, Datanode node) {
    Replica held = block.on(node);
    return pending.find(block.id(), node) == null
        && !invalidations.isOutstanding(node, block.id())
        && (held == null
            || held.state() == Replica.State.BAD
            || held.state() == Replica.State.UNCONFIRMED);
  }
}
