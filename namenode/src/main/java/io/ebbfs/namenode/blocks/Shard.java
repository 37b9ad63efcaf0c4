package io.ebbfs.namenode.blocks;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** One part of the {@link BlockMap}: rows of primitives under a lock of their own. */
final class Shard {
  /** A block of three replicas has a fourth while it is drained. Longer lists are kept apart. */
  private static final int INLINE = 4;

  private static final int ABSENT = -1;

  /** A row as it is stored. No id and no replica is 0. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or kept.
  record Row(int number, long id, long shape, int policy, int[] replicas) {}

  private final StampedLock lock = new StampedLock();
  private final Long2IntOpenHashMap rowOfId = new Long2IntOpenHashMap();
  private final Int2ObjectMap<int[]> longLists = new Int2ObjectOpenHashMap<>();
  private final IntArrayList freeRows = new IntArrayList();
  private long[] ids = {};
  private long[] shapes = {};
  private int[] replicas = {};

  /** Rows past its end have no policy, so a cluster without policies spends nothing on them. */
  private int[] policies = {};

  Shard() {
    rowOfId.defaultReturnValue(ABSENT);
  }

  @Nullable Row find(long id) {
    long stamp = lock.readLock();
    try {
      int row = rowOfId.get(id);
      return row == ABSENT ? null : read(row);
    } finally {
      lock.unlockRead(stamp);
    }
  }

  /** For the writing thread, which needs no lock to read. */
  @Nullable Row at(int row) {
    return row >= ids.length || ids[row] == 0 ? null : read(row);
  }

  private Row read(int row) {
    int[] list = longLists.get(row);
    if (list == null) {
      int start = row * INLINE;
      int end = start;
      while (end < start + INLINE && replicas[end] != 0) {
        end++;
      }
      list = Arrays.copyOfRange(replicas, start, end);
    }
    return new Row(row, ids[row], shapes[row], row < policies.length ? policies[row] : 0, list);
  }

  /** The number that the next new row must have. */
  int nextRow() {
    return freeRows.isEmpty() ? rowOfId.size() : freeRows.topInt();
  }

  void write(Row row) {
    long stamp = lock.writeLock();
    try {
      int at = row.number();
      if (at == ids.length) {
        grow();
      }
      if (ids[at] == 0) {
        if (!freeRows.isEmpty()) {
          freeRows.popInt();
        }
        ids[at] = row.id();
        rowOfId.put(row.id(), at);
      }
      shapes[at] = row.shape();
      if (row.policy() != 0 && at >= policies.length) {
        policies = Arrays.copyOf(policies, ids.length);
      }
      if (at < policies.length) {
        policies[at] = row.policy();
      }
      int[] list = row.replicas();
      if (list.length > INLINE) {
        longLists.put(at, list);
      } else {
        longLists.remove(at);
        Arrays.fill(replicas, at * INLINE, (at + 1) * INLINE, 0);
        System.arraycopy(list, 0, replicas, at * INLINE, list.length);
      }
    } finally {
      lock.unlockWrite(stamp);
    }
  }

  void remove(int row) {
    long stamp = lock.writeLock();
    try {
      rowOfId.remove(ids[row]);
      longLists.remove(row);
      ids[row] = 0;
      freeRows.push(row);
    } finally {
      lock.unlockWrite(stamp);
    }
  }

  private void grow() {
    int rows = ids.length + ids.length / 4 + 16;
    ids = Arrays.copyOf(ids, rows);
    shapes = Arrays.copyOf(shapes, rows);
    replicas = Arrays.copyOf(replicas, rows * INLINE);
  }
}
