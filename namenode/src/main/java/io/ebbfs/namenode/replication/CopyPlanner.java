package io.ebbfs.namenode.replication;

import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.Blocked.Reason.NO_SPACE;
import static java.util.Objects.requireNonNull;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.nodes.PoolPolicy;
import io.ebbfs.namenode.placement.Credit;
import io.ebbfs.namenode.placement.Placement;
import io.ebbfs.namenode.placement.PlacementPolicy;
import io.ebbfs.namenode.placement.Request;
import io.ebbfs.proto.AdminState;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Says whether a block needs one more copy begun, from where and to where. */
final class CopyPlanner {
  private final NodeTable nodes;
  private final PendingReplications pending;
  private final CopyFailures failures;
  private final OpenBlocks openBlocks;
  private final Invalidations invalidations;
  private final Moves moves;
  private final Needs needs;
  private final PlacementPolicy policy;
  private double maxFill;

  CopyPlanner(Ledger ledger, PlacementPolicy policy, double maxFill) {
    this.nodes = ledger.nodes();
    this.pending = ledger.pending();
    this.failures = ledger.failures();
    this.openBlocks = ledger.openBlocks();
    this.invalidations = ledger.invalidations();
    this.moves = ledger.moves();
    this.needs = new Needs(ledger);
    this.policy = policy;
    this.maxFill = maxFill;
  }

  /** The share of a disk past which only repair fills it. */
  double maxFill() {
    return maxFill;
  }

  void setMaxFill(double maxFill) {
    this.maxFill = maxFill;
  }

  /** What the block needs as it stands, or null. */
  @Nullable Need need(Block block, Health health, List<Drain> waiting) {
    return needs.of(block, health, waiting);
  }

  /** The copy to begin now, given those on their way; null if there is none. */
  @Nullable Need next(Block block, Need need, List<Drain> waiting) {
    Block expected = withExpectedCopies(block);
    Need next = need;
    if (!expected.equals(block)) {
      next = needs.of(expected, Health.of(expected, nodes.topology()), waiting);
      // A block's copies in flight share their limits, so that a change of those is plain to see.
      if (next == null || next.priority().isOptional() || !next.pacing().equals(need.pacing())) {
        return null;
      }
    }
    return next.priority() == Priority.PAUSED ? null : next;
  }

  private Block withExpectedCopies(Block block) {
    Block expected = openBlocks.isSettling(block.id()) ? block.onceConfirmed() : block;
    for (Copy copy : pending.of(block.id())) {
      if (!pending.isWithdrawn(copy)) {
        expected = expected.with(new Replica(copy.target(), Replica.State.GOOD));
      }
    }
    return expected;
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

  Placement target(Block block, Need need) {
    return target(block, need, pending.freeTargets().forCopy(need.pacing().isLimited()));
  }

  Placement target(Block block, Need need, Credit credit) {
    Request request = request(block, need.keepers(), credit);
    Set<Datanode> failed = failures.failedTargets(block.id());
    Placement placement = place(block, need, request.only(node -> !failed.contains(node)));
    if (placement instanceof Placement.Impossible && !failed.isEmpty()) {
      placement = place(block, need, request);
    }
    return placement instanceof Placement.Impossible && need.priority().isRepair()
        ? policy.place(request.filling(Request.FULL))
        : placement;
  }

  /** Where one holder's replica could go instead, whatever is in flight. */
  Placement exchange(Block block, Datanode holder, Predicate<Datanode> allowed) {
    return policy.place(
        request(block, block.keepers(), disk -> true).replacing(holder).only(allowed));
  }

  private Request request(Block block, List<Datanode> keepers, Credit credit) {
    return new Request(
        block.id(),
        block.terms(),
        block.length(),
        block.terms().required(nodes.topology()),
        keepers,
        node -> canTake(block, node),
        credit,
        maxFill);
  }

  private Placement place(Block block, Need need, Request request) {
    return switch (need.priority()) {
      case BALANCING -> policy.place(request.only(moves.targetOf(block)::equals));
      case OFF_WEIGHTS -> towardsWeights(block, request);
      default -> policy.place(request);
    };
  }

  /** Only a copy that lets the trim take one from a pool with too many, or the two would loop. */
  private Placement towardsWeights(Block block, Request request) {
    PoolPolicy weights = requireNonNull(nodes.topology().policy(block.terms().policy()));
    Set<String> lacking = weights.lacking(block.id(), block.replication(), request.keepers());
    Set<String> exceeding = weights.exceeding(block.id(), block.replication(), request.keepers());
    Placement best = new Placement.Impossible(NOT_ENOUGH_NODES);
    for (Datanode holder : request.keepers()) {
      if (exceeding.contains(holder.pool()) && !(best instanceof Placement.Chosen)) {
        Placement placement =
            policy.place(request.replacing(holder).only(node -> lacking.contains(node.pool())));
        best = placement instanceof Placement.Impossible && endsByItself(best) ? best : placement;
      }
    }
    return best;
  }

  /** A block is woken by what it is parked on, so that must be the first thing that can change. */
  private static boolean endsByItself(Placement wait) {
    return wait instanceof Placement.Busy || wait.equals(new Placement.Impossible(NO_SPACE));
  }

  /** Whether the block's policy lets the node have a copy. */
  boolean allows(Block block, Datanode node) {
    PoolPolicy pools = nodes.topology().policy(block.terms().policy());
    return pools == null || pools.allows(node);
  }

  /** A bad replica may be replaced in place. An unanswered delete would take the new one along. */
  boolean canTake(Block block, Datanode node) {
    Replica held = block.on(node);
    return pending.find(block.id(), node) == null
        && !invalidations.isOutstanding(node, block.id())
        && (held == null
            || held.state() == Replica.State.BAD
            || held.state() == Replica.State.UNCONFIRMED);
  }
}
