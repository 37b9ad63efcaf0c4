package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.nodes.Disk;
import java.time.Duration;
import java.util.OptionalLong;
import org.roaringbitmap.RoaringBitmap;

/** The blocks of one priority and pacing that one disk could send. An entry may be out of date. */
final class Lane {
  /** How many blocks in a row may find their targets busy before the lane waits for one. */
  private static final int PATIENCE = 8;

  /** It is looked at this often even with no credit to be had, to find blocks that cannot move. */
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);

  /** What its blocks have in common. */
  record Kind(Priority priority, Pacing pacing) {
    static Kind of(Need need) {
      return new Kind(need.priority(), need.pacing());
    }
  }

  /**
   * Lower ranks go first. Within a priority those are the disks that get no new replicas: they have
   * nothing else to do, and the others' time is better spent on writing.
   */
  record Rank(Priority priority, boolean isATarget) implements Comparable<Rank> {
    @Override
    public int compareTo(Rank other) {
      return priority != other.priority
          ? priority.compareTo(other.priority)
          : Boolean.compare(isATarget, other.isATarget);
    }
  }

  private final Disk source;
  private final Kind kind;
  private final RoaringBitmap slots = new RoaringBitmap();
  private int cursor;
  private int passedOver;
  private OptionalLong foundBusyAt = OptionalLong.empty();

  Lane(Disk source, Kind kind) {
    this.source = source;
    this.kind = kind;
  }

  Disk source() {
    return source;
  }

  Kind kind() {
    return kind;
  }

  Rank rank() {
    return new Rank(kind.priority(), source.node().takesReplicas());
  }

  boolean isEmpty() {
    return slots.isEmpty();
  }

  void add(int slot) {
    slots.add(slot);
  }

  /** Goes round the lane, so that a block that was passed over comes up again. */
  int take() {
    int next = (int) slots.nextValue(cursor);
    int slot = next < 0 ? slots.first() : next;
    slots.remove(slot);
    cursor = slot + 1;
    return slot;
  }

  /** Puts back a block whose targets are busy. Returns false if the lane should now wait. */
  boolean passOver(int slot) {
    slots.add(slot);
    passedOver = (passedOver + 1) % PATIENCE;
    return passedOver != 0;
  }

  void foundTargetsBusy(MonitorTime time) {
    foundBusyAt = OptionalLong.of(time.now());
  }

  boolean hasJustFoundTargetsBusy(MonitorTime time) {
    return foundBusyAt.isPresent() && !time.hasPassed(LOOK_AGAIN, foundBusyAt.getAsLong());
  }

  void madeProgress() {
    passedOver = 0;
  }
}
