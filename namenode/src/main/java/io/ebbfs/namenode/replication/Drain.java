package io.ebbfs.namenode.replication;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.rows.DrainTally;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64Bitmap;

/**
 * The blocks that one node still waits for before it can leave or enter maintenance, and the proof
 * once there are none.
 */
final class Drain {
  private static final Duration PROVE_AGAIN = Duration.ofSeconds(1);

  final Datanode node;

  /**
   * Above 0 if it is not known what the node held: it then answers for every block up to this id.
   */
  final long blindUpTo;

  final DrainCounts counts;
  final RoaringBitmap unsafe = new RoaringBitmap();
  final RoaringBitmap open = new RoaringBitmap();

  /** Unsafe blocks that can be read from leaving nodes alone. */
  final RoaringBitmap onlyLeaving = new RoaringBitmap();

  /** Unsafe blocks that have their copies, on a node that is yet to report in full. */
  final RoaringBitmap awaitingReport = new RoaringBitmap();

  /** Unsafe blocks that lack nothing but to have their copies read again. */
  final RoaringBitmap toVerify = new RoaringBitmap();

  long unsafeBytes;

  /** Until then, the counts above are too low. */
  boolean enumerated;

  /** For maintenance: the list of its blocks is on its way to the journal. */
  boolean inventoried;

  private final boolean evacuation;
  private final RoaringBitmap moved = new RoaringBitmap();
  private final Map<Datanode, Roaring64Bitmap> verified = new HashMap<>();
  private final Witnesses witnesses = new Witnesses();
  private boolean proofSent;
  private long proofSentAt;

  Drain(Datanode node, long blindUpTo, DrainCounts counts) {
    this.node = node;
    this.blindUpTo = blindUpTo;
    this.counts = counts;
    this.evacuation = node.isLeaving();
    // The node itself may hold a replica that it has not reported yet.
    witnesses.addAll(List.of(node));
  }

  /** Otherwise the node is entering maintenance. */
  boolean isEvacuation() {
    return evacuation;
  }

  boolean isPaused() {
    return evacuation && node.row().getDrain().getPaused();
  }

  /** Takes note of a sealed block. Returns whether its safety is news. */
  boolean note(Block block, Health health) {
    boolean hasCopies = suffices(health.vouched(), health);
    if (hasCopies && unverified(block).isEmpty()) {
      witnesses.addAll(block.holders(Standing.VOUCHED));
      return release(block);
    }
    int slot = block.slot();
    open.remove(slot);
    mark(onlyLeaving, slot, !health.isMissing() && health.staying().copies() == 0);
    mark(awaitingReport, slot, !hasCopies && suffices(health.fresh(), health));
    mark(toVerify, slot, hasCopies);
    withdrawProof();
    boolean added = unsafe.checkedAdd(slot);
    unsafeBytes += added ? block.length() : 0;
    return added;
  }

  private boolean suffices(Spread elsewhere, Health health) {
    return evacuation ? elsewhere.meets(health.required()) : elsewhere.copies() >= health.floor();
  }

  /** The replicas that the proof would rely on, and that this drain wants read again first. */
  List<Replica> unverified(Block block) {
    if (!evacuation || !node.row().getDrain().getVerify()) {
      return List.of();
    }
    return block.replicas().stream()
        .filter(replica -> replica.standing() == Standing.VOUCHED)
        .filter(replica -> !verifiedOn(replica.node()).contains(block.id().value()))
        .toList();
  }

  void verified(BlockId block, Datanode holder) {
    verifiedOn(holder).addLong(block.value());
  }

  private Roaring64Bitmap verifiedOn(Datanode holder) {
    return verified.computeIfAbsent(holder, unused -> new Roaring64Bitmap());
  }

  /** A block counts as moved once, however many copies it needs for other drains. */
  void copied(Copy copy) {
    if (!verified.isEmpty()) {
      verifiedOn(copy.target().node()).removeLong(copy.block().value());
    }
    if (unsafe.contains(copy.slot()) && moved.checkedAdd(copy.slot())) {
      counts.blocksMoved++;
      counts.bytesMoved += copy.bytes();
    }
  }

  DrainTally tally(BlockMap blocks) {
    if (evacuation) {
      counts.sawHeld(blocks.holdingsOf(node).total());
    }
    return counts.toRow();
  }

  /** Those of these blocks that it waits for a copy of. With none given, that costs nothing. */
  RoaringBitmap lackingAmong(RoaringBitmap slots) {
    RoaringBitmap lacking = RoaringBitmap.and(unsafe, slots);
    lacking.andNot(awaitingReport);
    lacking.andNot(toVerify);
    return lacking;
  }

  boolean noteOpen(Block block) {
    withdrawProof();
    return open.checkedAdd(block.slot());
  }

  /** The block is safe, or gone. Returns whether it was waited for. */
  boolean release(Block block) {
    boolean wasOpen = open.checkedRemove(block.slot());
    if (!unsafe.checkedRemove(block.slot())) {
      return wasOpen;
    }
    onlyLeaving.remove(block.slot());
    awaitingReport.remove(block.slot());
    toVerify.remove(block.slot());
    moved.remove(block.slot());
    unsafeBytes -= block.length();
    return true;
  }

  private static void mark(RoaringBitmap set, int slot, boolean member) {
    if (member) {
      set.add(slot);
    } else {
      set.remove(slot);
    }
  }

  /** Any proof must be begun again, with new answers from its witnesses. */
  void withdrawProof() {
    witnesses.forgetAnswers();
    proofSent = false;
  }

  /** Every block must have been judged since the last change to any node. */
  boolean waitsForNothing() {
    return unsafe.isEmpty() && open.isEmpty() && !awaitsOwnReport() && !isPaused();
  }

  /** Moves on the proof of a drain that waits for nothing. Returns true when it is complete. */
  boolean prove(Sessions sessions, MonitorTime time) {
    if (proofSent && time.hasPassed(PROVE_AGAIN, proofSentAt)) {
      withdrawProof();
    }
    if (proofSent) {
      return false;
    }
    proofSent = witnesses.haveAnswered(sessions, this::reliesOn);
    proofSentAt = time.now();
    return proofSent;
  }

  private boolean reliesOn(Datanode witness) {
    return witness.equals(node) || (witness.isStaying() && witness.isReported());
  }

  boolean awaitsOwnReport() {
    return node.isLive() && !node.isReported();
  }
}
