package io.ebbfs.namenode.replication;

import static com.google.common.base.Verify.verify;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.nodes.Topology;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes surplus and bad replicas, a batch at a time. The holders of a batch are challenged, and
 * each block is then judged again on the copies of those that answered. A trim is sent in the turn
 * in which it is judged or not at all, as its reason would go stale in a queue.
 */
final class Trimmer {
  private static final int BATCH = 1024;

  private final BlockMap blocks;
  private final NodeTable nodes;
  private final Assessor assessor;
  private final Sessions sessions;
  private final Invalidations invalidations;
  private final Moves moves;

  /** The blocks as they were when their holders were challenged. */
  private final List<Block> batch = new ArrayList<>();

  private final Set<Datanode> witnesses = new LinkedHashSet<>();
  private long challenge;
  private int cursor;
  private int holds;

  /** The last batch found no node with room for a delete, so the next waits for a tick. */
  private boolean resting;

  Trimmer(Ledger ledger, Assessor assessor) {
    this.blocks = ledger.blocks();
    this.nodes = ledger.nodes();
    this.assessor = assessor;
    this.sessions = ledger.sessions();
    this.invalidations = ledger.invalidations();
    this.moves = ledger.moves();
  }

  /** Returns true if it could do more without waiting. */
  boolean work() {
    if (batch.isEmpty() && !resting && holds == 0) {
      gather();
    }
    boolean answered = true;
    for (Datanode witness : witnesses) {
      answered &= !witness.isLive() || sessions.witness(witness, challenge);
    }
    if (batch.isEmpty() || !answered) {
      return false;
    }
    resting = true;
    for (Block challenged : batch) {
      resting &= !trim(challenged);
    }
    abandonBatch();
    return !resting;
  }

  void tick() {
    resting = false;
  }

  void hold() {
    holds++;
    abandonBatch();
  }

  void release() {
    holds--;
  }

  /** For when deletes are held back: the answers so far would be old by the time they resume. */
  void abandonBatch() {
    batch.clear();
    witnesses.clear();
  }

  private void gather() {
    RoaringBitmap surplus = assessor.surplus();
    if (surplus.isEmpty()) {
      return;
    }
    int slot = (int) surplus.nextValue(cursor);
    slot = slot < 0 ? surplus.first() : slot;
    for (; slot >= 0 && batch.size() < BATCH; slot = (int) surplus.nextValue(cursor)) {
      Block block = blocks.at(slot);
      if (block != null) {
        batch.add(block);
        witnesses.addAll(block.holders(Standing.VOUCHED));
      }
      cursor = slot + 1;
    }
    challenge = sessions.newChallenge();
  }

  /** Returns false if the block has a replica to spare, on a node that can take no delete now. */
  private boolean trim(Block challenged) {
    Block block = blocks.at(challenged.slot());
    if (block == null || !block.equals(challenged)) {
      return true; // The answers are older than the change, so it waits for the next batch.
    }
    Topology topology = nodes.topology();
    Block witnessed = block.without(r -> r.state() == Replica.State.GOOD && !hasAnswered(r.node()));
    Replica victim =
        Surplus.victim(witnessed, Health.of(witnessed, topology), topology, moves.sourceOf(block));
    if (victim == null) {
      assessor.assess(block);
      return true;
    }
    Health after = Health.of(witnessed.without(victim::equals), topology);
    verify(after.vouched().copies() >= after.required().copies(), "unsafe trim of %s", block.id());
    if (!invalidations.sendNow(victim.node(), block.id())) {
      return false;
    }
    assessor.update(block.with(victim.in(Replica.State.DELETING)));
    return true;
  }

  private boolean hasAnswered(Datanode node) {
    return witnesses.contains(node) && node.isLive() && sessions.witness(node, challenge);
  }
}
