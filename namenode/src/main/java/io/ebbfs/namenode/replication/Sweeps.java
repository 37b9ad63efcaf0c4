package io.ebbfs.namenode.replication;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.function.IntConsumer;
import org.roaringbitmap.RoaringBitmap;

/** Walks sets of blocks in small slices and in turn, so that no set holds up another or a turn. */
final class Sweeps {
  private static final int SLICE = 32;

  private static final class Sweep {
    final RoaringBitmap slots;
    final IntConsumer visit;
    final Runnable whenDone;
    int cursor;

    Sweep(RoaringBitmap slots, IntConsumer visit, Runnable whenDone) {
      this.slots = slots;
      this.visit = visit;
      this.whenDone = whenDone;
    }
  }

  private final Deque<Sweep> turns = new ArrayDeque<>();
  private final IdentityHashMap<RoaringBitmap, Sweep> bySet = new IdentityHashMap<>();

  /** The set may change meanwhile. If it is already being walked, that walk starts again. */
  void start(RoaringBitmap slots, IntConsumer visit, Runnable whenDone) {
    Sweep sweep = bySet.get(slots);
    if (sweep == null) {
      sweep = new Sweep(slots, visit, whenDone);
      bySet.put(slots, sweep);
      turns.add(sweep);
    }
    sweep.cursor = 0;
  }

  boolean isIdle() {
    return turns.isEmpty();
  }

  void work(int budget) {
    for (int left = budget; left > 0 && !turns.isEmpty(); left -= SLICE) {
      Sweep sweep = turns.remove();
      if (advance(sweep, Math.min(left, SLICE))) {
        turns.add(sweep);
      } else {
        bySet.remove(sweep.slots);
        sweep.whenDone.run();
      }
    }
  }

  private static boolean advance(Sweep sweep, int steps) {
    for (int i = 0; i < steps; i++) {
      int slot = (int) sweep.slots.nextValue(sweep.cursor);
      if (slot < 0) {
        return false;
      }
      sweep.cursor = slot + 1;
      sweep.visit.accept(slot);
    }
    return true;
  }
}
