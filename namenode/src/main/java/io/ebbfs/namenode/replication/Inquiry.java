package io.ebbfs.namenode.replication;

import com.google.common.collect.ImmutableSet;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.JudgeRequest.Question;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.roaringbitmap.RoaringBitmap;

/** The blocks that stand against stopping or removing some nodes. It changes nothing. */
final class Inquiry {
  final Question question;
  final ImmutableSet<Datanode> nodes;
  final Consumer<Finding> answer;
  final Witnesses witnesses = new Witnesses();
  final RoaringBitmap failing = new RoaringBitmap();

  /** Failing blocks that may pass in a moment: being written, reported or trimmed. */
  final RoaringBitmap doubtful = new RoaringBitmap();

  final RoaringBitmap lost = new RoaringBitmap();

  /** Nodes whose blocks are not all known, so that any block up to an id may be theirs. */
  final List<Datanode> blind;

  /** When the walk through the nodes' blocks ended; until then, the sets above are too small. */
  OptionalLong walkedAt = OptionalLong.empty();

  private final Ledger ledger;
  private OptionalLong waitingSince = OptionalLong.empty();
  private final long blindUpTo;

  Inquiry(
      Ledger ledger,
      Question question,
      ImmutableSet<Datanode> nodes,
      long lastBlockId,
      Consumer<Finding> answer) {
    this.ledger = ledger;
    this.question = question;
    this.nodes = nodes;
    this.answer = answer;
    this.blind = findBlind();
    this.blindUpTo = blind.isEmpty() ? 0 : lastBlockId;
    witnesses.addAll(nodes);
  }

  List<Datanode> findBlind() {
    return nodes.stream()
        .filter(
            node ->
                (!node.isBlockListKnown() && !node.isLive())
                    || (isRemoval() && node.failedDisks() > 0))
        .toList();
  }

  boolean isRemoval() {
    return question == Question.SAFE_TO_REMOVE;
  }

  /** Counted from the first time that this is asked. */
  boolean hasWaited(Duration patience) {
    if (waitingSince.isEmpty()) {
      waitingSince = OptionalLong.of(ledger.time().now());
    }
    return ledger.time().hasPassed(patience, waitingSince.getAsLong());
  }

  /** Copies of the sets of blocks to walk through. */
  List<RoaringBitmap> scope() {
    BlockMap blocks = ledger.blocks();
    if (!blind.isEmpty()) {
      return List.of(blocks.slots().clone());
    }
    List<RoaringBitmap> scope = new ArrayList<>();
    for (Datanode node : nodes) {
      blocks.slotsOf(node).forEach(slots -> scope.add(slots.clone()));
    }
    return scope;
  }

  void note(Block block) {
    forget(block);
    Block rest = block.without(replica -> nodes.contains(replica.node()));
    boolean held = rest.replicas().size() < block.replicas().size();
    if (!held && (block.isOpen() || block.id().value() > blindUpTo)) {
      return;
    }
    boolean passes = isRemoval() ? isSafeWithout(rest) : isReadableWithout(rest);
    if (passes && !mayJustifyATrim(block)) {
      return;
    }
    failing.add(block.slot());
    witnesses.forgetAnswers();
    if (passes
        || block.isOpen()
        || ledger.openBlocks().isSettling(block.id())
        || awaitsReport(rest)) {
      doubtful.add(block.slot());
    }
    if (rest.replicas().stream().noneMatch(replica -> survives(rest, replica))) {
      lost.add(block.slot());
    }
  }

  private boolean isSafeWithout(Block rest) {
    boolean safe = !rest.isOpen() && Health.of(rest, ledger.nodes().topology()).isSafe();
    if (safe) {
      witnesses.addAll(rest.holders(Standing.VOUCHED));
    }
    return safe;
  }

  /** The other copies that the answer counts on may be about to go, on the strength of these. */
  private boolean mayJustifyATrim(Block block) {
    List<Datanode> holders = block.holders(Standing.VOUCHED);
    return holders.size() > block.replication()
        && holders.stream().filter(nodes::contains).count()
            >= (isRemoval() ? 1 : block.replication());
  }

  /** A node that has been told that it may go, for good or for a while, is not counted on. */
  private boolean isReadableWithout(Block rest) {
    List<Datanode> servers =
        rest.replicas().stream()
            .filter(
                replica ->
                    replica.standing() != Standing.NONE
                        || (rest.isOpen() && replica.state() == Replica.State.UNCONFIRMED))
            .map(Replica::node)
            .filter(
                node ->
                    (node.isStaying() || node.isLeaving()) && node.isLive() && node.isReported())
            .toList();
    witnesses.addAll(servers);
    return !servers.isEmpty();
  }

  private static boolean awaitsReport(Block rest) {
    return rest.replicas().stream()
        .map(Replica::node)
        .anyMatch(node -> node.isLive() && !node.isReported());
  }

  private static boolean survives(Block block, Replica replica) {
    return replica.standing() != Standing.NONE
        || replica.isInMaintenance()
        || (block.isOpen() && !replica.node().isDead());
  }

  void forget(Block block) {
    if (failing.checkedRemove(block.slot())) {
      doubtful.remove(block.slot());
      lost.remove(block.slot());
    }
  }
}
