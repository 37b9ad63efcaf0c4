package io.ebbfs.namenode.editlog;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The committed rows that the last edits read or wrote. The next are likely to want the same
 * directories, counters and leases, and a lookup in RocksDB costs as much as a decision.
 */
final class RecentRows {
  private static final int MOST_ROWS = 4096;
  private static final int MOST_ROW_BYTES = 1 << 10;

  private final Map<StoredKey, Row> rows =
      new LinkedHashMap<>(2 * MOST_ROWS, 0.75f, /* accessOrder= */ true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<StoredKey, Row> eldest) {
          return size() > MOST_ROWS;
        }
      };

  synchronized @Nullable Row get(StoredKey key) {
    return rows.get(key);
  }

  /** Must be told of every row that a commit changes. */
  synchronized void committed(Map<StoredKey, Row> touched) {
    touched.forEach((key, row) -> rows.compute(key, (same, old) -> fitting(row)));
  }

  private static @Nullable Row fitting(Row row) {
    return row.size() <= MOST_ROW_BYTES ? row : null;
  }
}
