package io.ebbfs.namenode.editlog;

import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The committed rows that the last edits read or wrote. The next calls are likely to want the same
 * directories, counters and leases, and a lookup in RocksDB costs as much as a decision. Only the
 * thread that commits changes them, and readers take no lock. Moments are RocksDB's sequence
 * numbers.
 */
final class RecentRows {
  private static final int MOST_ROWS = 8192;
  private static final int MOST_ROW_BYTES = 1 << 10;

  /** The row has not changed from that moment on. */
  private record Known(Row row, long since) {}

  private final Map<StoredKey, Known> rows = new ConcurrentHashMap<>(2 * MOST_ROWS);
  private final Queue<StoredKey> oldestFirst = new ArrayDeque<>();

  /** The moment of the last commit that has been told. RocksDB shows a commit a little sooner. */
  private volatile long upToDateAt;

  /** For the thread that commits. */
  @Nullable Row latest(StoredKey key) {
    Known known = rows.get(key);
    return known == null ? null : known.row();
  }

  /** The row as it was at that moment, if that is known. */
  @Nullable Row at(long moment, StoredKey key) {
    Known known = moment <= upToDateAt ? rows.get(key) : null;
    return known != null && known.since() <= moment ? known.row() : null;
  }

  /** Must be told of every row that a commit changes. */
  void committed(long moment, Map<StoredKey, Row> touched) {
    touched.forEach(
        (key, row) -> {
          if (row.size() > MOST_ROW_BYTES) {
            rows.remove(key);
          } else if (rows.put(key, new Known(row, moment)) == null) {
            oldestFirst.add(key);
          }
        });
    upToDateAt = moment;
    while (oldestFirst.size() > MOST_ROWS) {
      rows.remove(oldestFirst.remove());
    }
  }
}
