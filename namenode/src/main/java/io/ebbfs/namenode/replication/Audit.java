package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * The backstop: it judges blocks that no event asked it to. As every change is judged when it
 * happens, whatever the audit finds is a bug. It mends that, and counts it.
 */
final class Audit {
  private static final int BLOCKS_PER_TICK = 256;

  private static final class Cursor {
    final RoaringBitmap slots;
    int next;

    Cursor(RoaringBitmap slots) {
      this.slots = slots;
    }
  }

  private final Ledger ledger;
  private final Assessor assessor;
  private final Outbox outbox;
  private final Cursor everything;
  private final Deque<Cursor> leavingDisks = new ArrayDeque<>();
  private int nextDrain;
  private long passEndedAt;

  Audit(Ledger ledger, Assessor assessor, Outbox outbox) {
    this.ledger = ledger;
    this.assessor = assessor;
    this.outbox = outbox;
    this.everything = new Cursor(ledger.blocks().slots());
  }

  /** Has the next {@code width} leaving nodes checked, unless the last such check is still on. */
  void checkDrains(int width) {
    List<Drain> drains = new ArrayList<>(ledger.drains().all());
    if (!leavingDisks.isEmpty()) {
      return;
    }
    for (int i = 0; i < Math.min(width, drains.size()); i++) {
      nextDrain = (nextDrain + 1) % drains.size();
      Datanode node = drains.get(nextDrain).node;
      for (Disk disk : node.disks()) {
        leavingDisks.add(new Cursor(ledger.blocks().slotsOn(disk)));
      }
    }
  }

  /**
   * Every change so far must have been judged.
   *
   * @param rest the time from the end of one pass over every block to the start of the next
   */
  void tick(Duration rest) {
    if (ledger.time().hasPassed(rest, passEndedAt) && !check(everything)) {
      everything.next = 0;
      passEndedAt = ledger.time().now();
    }
    if (!leavingDisks.isEmpty() && !check(leavingDisks.element())) {
      leavingDisks.remove();
    }
  }

  /** Returns false at the end of the set. */
  private boolean check(Cursor cursor) {
    for (int i = 0; i < BLOCKS_PER_TICK; i++) {
      int slot = (int) cursor.slots.nextValue(cursor.next);
      if (slot < 0) {
        return false;
      }
      cursor.next = slot + 1;
      Block block = ledger.blocks().at(slot);
      if (block != null && assessor.assess(block)) {
        ledger.tally().auditFindings.increment();
        outbox.notice(
            "Bug: the audit found " + block.id() + " wrongly filed, and has mended that.");
      }
    }
    return true;
  }
}
