package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/** The blocks that one leaving node still waits for, and the proof once there are none. */
final class Drain {
  private static final Duration PROVE_AGAIN = Duration.ofSeconds(1);

  final Datanode node;

  /**
   * Above 0 if it is not known what the node held: it then answers for every block up to this id.
   */
  final long blindUpTo;

  final RoaringBitmap unsafe = new RoaringBitmap();
  final RoaringBitmap open = new RoaringBitmap();

  /** Unsafe blocks that can be read from leaving nodes alone. */
  final RoaringBitmap onlyLeaving = new RoaringBitmap();

  /** Unsafe blocks that have their copies, on a node that is yet to report in full. */
  final RoaringBitmap awaitingReport = new RoaringBitmap();

  long unsafeBytes;
  long failedCopies;

  /** Until then, the counts above are too low. */
  boolean enumerated;

  private final Set<Datanode> reliedOn = new LinkedHashSet<>();
  private long challenge;
  private boolean proofSent;
  private long proofSentAt;

  Drain(Datanode node, long blindUpTo) {
    this.node = node;
    this.blindUpTo = blindUpTo;
  }

  /** Takes note of a sealed block. Returns whether its safety is news. */
  boolean note(Block block, Health health) {
    if (health.isSafe()) {
      reliedOn.addAll(block.holders(Standing.VOUCHED));
      return forget(block);
    }
    int slot = block.slot();
    open.remove(slot);
    mark(onlyLeaving, slot, !health.isMissing() && health.staying().copies() == 0);
    mark(awaitingReport, slot, health.fresh().meets(health.required()));
    withdrawProof();
    boolean added = unsafe.checkedAdd(slot);
    unsafeBytes += added ? block.length() : 0;
    return added;
  }

  boolean noteOpen(Block block) {
    withdrawProof();
    return open.checkedAdd(block.slot());
  }

  boolean forget(Block block) {
    boolean wasOpen = open.checkedRemove(block.slot());
    if (!unsafe.checkedRemove(block.slot())) {
      return wasOpen;
    }
    onlyLeaving.remove(block.slot());
    awaitingReport.remove(block.slot());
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
    challenge = 0;
    proofSent = false;
  }

  /**
   * Moves the proof on, and returns true when it is complete. Every block must have been judged
   * since the last change to any node.
   */
  boolean prove(Sessions sessions, MonitorTime time) {
    if (proofSent && time.hasPassed(PROVE_AGAIN, proofSentAt)) {
      withdrawProof();
    }
    if (proofSent || !unsafe.isEmpty() || !open.isEmpty() || awaitsOwnReport()) {
      return false;
    }
    if (challenge == 0) {
      challenge = sessions.newChallenge();
    }
    // The node itself may hold a replica that it has not reported yet.
    boolean answered = !node.isLive() || sessions.witness(node, challenge);
    for (Datanode witness : reliedOn) {
      // One that has lost its standing is no longer relied on: its blocks were judged again.
      if (witness.isStaying() && witness.isLive() && witness.isReported()) {
        answered &= sessions.witness(witness, challenge);
      }
    }
    proofSent = answered;
    proofSentAt = time.now();
    return answered;
  }

  boolean awaitsOwnReport() {
    return node.isLive() && !node.isReported();
  }
}
