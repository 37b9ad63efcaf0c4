package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.REFUSED;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.EbbException;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the overlay, the cache of recent rows and RocksDB against one plain map. */
class TransactionTest {
  private static final Table<Long, String> TABLE = new Table<>(100, Codec.LONG, Codec.TEXT);
  private static final int KEYS = 12;

  private Map<Long, String> model = new TreeMap<>();
  private Random random;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void readsSeeWhatWasWrittenAndNothingThatWasUndoneOrNeverCommitted(long seed) throws Exception {
    random = new Random(seed);
    try (RowStore store = RowStore.inMemory("cluster", tx -> {})) {
      for (int batch = 0; batch < 200; batch++) {
        Map<Long, String> before = new TreeMap<>(model);
        try (Snapshot earlier = store.snapshot();
            Transaction tx = store.begin(0)) {
          operate(tx, 3);
          if (random.nextInt(4) == 0) {
            model = before;
          } else {
            store.commit(tx);
          }
          checkEachRow(earlier, before);
        }
        try (Snapshot rows = store.snapshot()) {
          checkScan(rows);
          checkEachRow(rows, model);
        }
      }
    }
  }

  private boolean operate(Transaction tx, int levels) {
    for (int steps = random.nextInt(8); steps > 0; steps--) {
      long key = random.nextInt(KEYS);
      switch (random.nextInt(levels > 0 ? 6 : 5)) {
        case 0 -> {
          // Some are too large for the cache.
          model.put(key, Integer.toString(random.nextInt()).repeat(random.nextBoolean() ? 1 : 500));
          tx.put(TABLE, key, model.get(key));
        }
        case 1 -> {
          model.remove(key);
          tx.delete(TABLE, key);
        }
        case 2 -> checkScan(tx);
        case 3, 4 -> assertThat(tx.get(TABLE, key)).isEqualTo(model.get(key));
        default -> attempt(tx, levels - 1);
      }
    }
    return random.nextBoolean();
  }

  private void attempt(Transaction tx, int levels) {
    Map<Long, String> before = new TreeMap<>(model);
    try {
      tx.attempt(
          same -> {
            if (operate(same, levels)) {
              throw new EbbException(REFUSED, "No.");
            }
            return true;
          });
    } catch (EbbException refused) {
      model = before;
    }
  }

  private static void checkEachRow(View view, Map<Long, String> expected) {
    for (long key = 0; key < KEYS; key++) {
      assertThat(view.get(TABLE, key)).isEqualTo(expected.get(key));
    }
  }

  @Test
  void aCachedRowIsNotGivenToASnapshotOfACommitThatTheCacheHasYetToHearOf() {
    RecentRows recent = new RecentRows();
    StoredKey key = new StoredKey(TABLE, 1L);
    recent.committed(5, Map.of(key, Row.ABSENT));
    recent.committed(7, Map.of());

    assertThat(LongStream.rangeClosed(4, 8).filter(moment -> recent.at(moment, key) != null))
        .containsExactly(5L, 6L, 7L);
  }

  private void checkScan(View view) {
    assertThat(view.page(TABLE, null, null, KEYS)).containsExactlyElementsOf(model.entrySet());
  }
}
