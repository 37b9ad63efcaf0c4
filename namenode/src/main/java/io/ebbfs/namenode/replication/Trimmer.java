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
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.LinkedHashSet;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes surplus and bad replicas, a batch at a time. The holders of a batch are challenged, and
 * each block is then judged again on the copies of those that answered.
 */
final class Trimmer {
  private static final int BATCH = 1024;

  private final BlockMap blocks;
  private final NodeTable nodes;
  private final Assessor assessor;
  private final Sessions sessions;
  private final Invalidations invalidations;
  private final IntArrayList batch = new IntArrayList();
  private final Set<Datanode> witnesses = new LinkedHashSet<>();
  private long challenge;
  private int cursor;

  Trimmer(
      BlockMap blocks,
      NodeTable nodes,
      Assessor assessor,
      Sessions sessions,
      Invalidations invalidations) {
    this.blocks = blocks;
    this.nodes = nodes;
    this.assessor = assessor;
    this.sessions = sessions;
    this.invalidations = invalidations;
  }

  /** Returns true if it could do more without waiting. */
  boolean work() {
    if (batch.isEmpty()) {
      gather();
    }
    boolean answered = true;
    for (Datanode witness : witnesses) {
      answered &= !witness.isLive() || sessions.witness(witness, challenge);
    }
    if (batch.isEmpty() || !answered) {
      return false;
    }
    batch.forEach(this::trim);
    abandonBatch();
    return true;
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
        batch.add(slot);
        witnesses.addAll(block.holders(Standing.VOUCHED));
      }
      cursor = slot + 1;
    }
    challenge = sessions.newChallenge();
  }

  private void trim(int slot) {
    Block block = blocks.at(slot);
    if (block == null || block.isOpen()) {
      return;
    }
    Topology topology = nodes.topology();
    Block witnessed = block.without(r -> r.state() == Replica.State.GOOD && !hasAnswered(r.node()));
    Replica victim = Surplus.victim(witnessed, Health.of(witnessed, topology), topology);
    if (victim == null) {
      assessor.assess(block);
      return;
    }
    Health after = Health.of(witnessed.without(victim::equals), topology);
    verify(after.vouched().copies() >= after.required().copies(), "unsafe trim of %s", block.id());
    invalidations.add(victim.node(), block.id());
    assessor.update(block.with(victim.in(Replica.State.DELETING)));
  }

  private boolean hasAnswered(Datanode node) {
    return witnesses.contains(node) && node.isLive() && sessions.witness(node, challenge);
  }
}
