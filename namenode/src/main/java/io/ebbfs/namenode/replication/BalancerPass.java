package io.ebbfs.namenode.replication;

import static java.util.Objects.requireNonNull;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.placement.Placement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One walk through the blocks of the nodes that are fuller than the mean, choosing some to move.
 */
final class BalancerPass {
  private record Cursor(Disk disk, int next) {}

  private final Deque<Cursor> sources = new ArrayDeque<>();
  private final Ledger ledger;
  private final Assessor assessor;
  private final CopyPlanner planner;
  private final Fills fills;
  private final Set<Datanode> members;
  private final double aim;

  /** It stops short for a node once that is within {@code aim} of the mean. */
  BalancerPass(Ledger ledger, Assessor assessor, CopyPlanner planner, Fills fills, double aim) {
    this.ledger = ledger;
    this.assessor = assessor;
    this.planner = planner;
    this.fills = fills;
    this.members = Set.copyOf(fills.nodes());
    this.aim = aim;
    fills.nodes().forEach(node -> node.disks().forEach(disk -> sources.add(new Cursor(disk, 0))));
  }

  boolean isOver() {
    return sources.isEmpty();
  }

  void advance(int steps) {
    boolean anyTooEmpty = fills.nodes().stream().anyMatch(node -> excess(node, 0) < -aim);
    for (int i = 0; i < steps && !sources.isEmpty(); i++) {
      Cursor cursor = sources.remove();
      Datanode source = cursor.disk().node();
      int slot = (int) ledger.blocks().slotsOn(cursor.disk()).nextValue(cursor.next());
      if (slot >= 0 && source.takesReplicas() && excess(source, 0) > (anyTooEmpty ? 0 : aim)) {
        consider(requireNonNull(ledger.blocks().at(slot)), source);
        sources.add(new Cursor(cursor.disk(), slot + 1));
      }
    }
  }

  private void consider(Block block, Datanode source) {
    if (block.isOpen()
        || ledger.moves().contains(block)
        || !ledger.pending().of(block.id()).isEmpty()) {
      return;
    }
    Health health = Health.of(block, ledger.nodes().topology());
    if (!Needs.isAtRest(block, health)
        || health.isMisplaced()
        || !block.keepers().contains(source)) {
      return;
    }
    // A policy decides the pools of its blocks.
    boolean staysInPool = ledger.nodes().topology().policy(block.terms().policy()) != null;
    Predicate<Datanode> better =
        target ->
            members.contains(target)
                && (!staysInPool || target.pool().equals(source.pool()))
                && narrows(source, target, block.length());
    if (planner.exchange(block, source, better) instanceof Placement.Chosen chosen) {
      ledger.moves().add(block, source, chosen.disk().node());
      assessor.assess(block);
    }
  }

  /** The target never ends up fuller than the source, so no block can come back. */
  private boolean narrows(Datanode source, Datanode target, long bytes) {
    double targetExcess = excess(target, 0);
    return targetExcess < 0
        && (excess(source, 0) > aim || targetExcess < -aim)
        && excess(target, bytes) <= excess(source, -bytes);
  }

  private double excess(Datanode node, long moreBytes) {
    return fills.excess(node, ledger.moves().bytesToCome(node) + moreBytes);
  }
}
