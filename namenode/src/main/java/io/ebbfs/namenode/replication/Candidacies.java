package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.PoolPolicy;
import io.ebbfs.namenode.placement.Placement;
import io.ebbfs.namenode.placement.Request;
import io.ebbfs.proto.AdminState;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Says of each node why it does not get one block's next copy. The planner's own conditions rule a
 * node out, and only the wording is found here. Where the planner falls back on a worse kind of
 * node, for want of a better, its actual choice shows whether it has had to.
 */
final class Candidacies {
  private final Ledger ledger;
  private final CopyPlanner planner;
  private final Block block;
  private final Need need;
  private final Set<Datanode> targets;
  private final Set<Datanode> failed;
  private final @Nullable PoolPolicy policy;
  private final Placement placement;
  private final @Nullable Datanode chosen;

  Candidacies(Ledger ledger, CopyPlanner planner, Block block, Need need) {
    this.ledger = ledger;
    this.planner = planner;
    this.block = block;
    this.need = need;
    this.targets = Set.copyOf(ledger.nodes().targets());
    this.failed = ledger.failures().failedTargets(block.id());
    this.policy = ledger.nodes().topology().policy(block.terms().policy());
    this.placement = planner.target(block, need, disk -> true);
    this.chosen = placement instanceof Placement.Chosen choice ? choice.disk().node() : null;
  }

  Candidacy of(Datanode node) {
    if (!targets.contains(node)) {
      return whyNoTarget(node);
    } else if (!planner.canTake(block, node)) {
      return whyTaken(node);
    } else if (policy != null && !policy.allows(node)) {
      return Candidacy.OUTSIDE_STRICT_POLICY;
    } else if (!hasRoom(node, Request.FULL)) {
      return Candidacy.NO_ROOM;
    } else if (!hasRoom(node, planner.maxFill()) && !mayPassFillLimit()) {
      return Candidacy.OVER_FILL_LIMIT;
    } else if (need.priority().isOptional() && !servesTheMove(node)) {
      return Candidacy.NO_BETTER_PLACE;
    } else if (placement instanceof Placement.Impossible || isOnAWorseRack(node)) {
      return Candidacy.WRONG_RACK;
    } else if (failed.contains(node) && chosen != null && !failed.contains(chosen)) {
      return Candidacy.FAILED_BEFORE;
    }
    return Candidacy.COULD_TAKE;
  }

  private Candidacy whyNoTarget(Datanode node) {
    if (node.isLeaving()) {
      return Candidacy.LEAVING;
    } else if (node.adminState() == AdminState.DECOMMISSIONED) {
      return Candidacy.DECOMMISSIONED;
    } else if (node.isInMaintenance()) {
      return Candidacy.IN_MAINTENANCE;
    } else if (node.isDead()) {
      return Candidacy.DEAD;
    } else if (!node.isLive()) {
      return Candidacy.STALE;
    } else if (holdsAGoodCopy(node)) {
      return Candidacy.HAS_ONE;
    }
    return node.takesReplicas() ? Candidacy.POOL_PENDING : Candidacy.READ_ONLY;
  }

  private Candidacy whyTaken(Datanode node) {
    if (holdsAGoodCopy(node)) {
      return Candidacy.HAS_ONE;
    }
    return ledger.pending().find(block.id(), node) == null
        ? Candidacy.OWES_A_DELETE
        : Candidacy.RECEIVING;
  }

  private boolean holdsAGoodCopy(Datanode node) {
    Replica held = block.on(node);
    return held != null && held.state() == Replica.State.GOOD;
  }

  private boolean hasRoom(Datanode node, double maxFill) {
    return node.hasRoom(block.length(), maxFill);
  }

  private boolean mayPassFillLimit() {
    return need.priority().isRepair() && (chosen == null || !hasRoom(chosen, planner.maxFill()));
  }

  private boolean servesTheMove(Datanode node) {
    return need.priority() == Priority.BALANCING
        ? node.equals(chosen)
        : chosen != null && node.pool().equals(chosen.pool());
  }

  private boolean isOnAWorseRack(Datanode node) {
    int required = block.terms().required(ledger.nodes().topology()).racks();
    return chosen != null && racksWith(node) < Math.min(required, racksWith(chosen));
  }

  private int racksWith(Datanode node) {
    List<Datanode> holders = new ArrayList<>(need.keepers());
    holders.add(node);
    return Spread.over(holders).racks();
  }
}
