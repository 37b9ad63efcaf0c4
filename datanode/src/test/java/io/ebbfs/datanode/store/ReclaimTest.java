package io.ebbfs.datanode.store;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Deletes that are spread thinly, as a balancer's are, over the segment still being filled. */
class ReclaimTest {
  private static final int CAPACITY = 32 * MIB;
  private static final int LENGTH = CAPACITY / 100;

  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({"60, 3", "60, 10", "100, 10"})
  void theSpaceIsReportedAndCanBeUsedAgain(int replicas, int oneIn) throws IOException {
    try (TestStore store = open()) {
      long live = fillAndThin(store, replicas, oneIn);
      assertThat(store.status(0).getUsedBytes()).isEqualTo(live);
      eventually().until(() -> store.status(0).getRemainingBytes() == CAPACITY - live);
      store.put(1000, (int) (CAPACITY - live));
      assertThat(store.report()).hasSize(replicas - replicas / oneIn + 1);
    }
  }

  @Test
  void deletedRecordsDoNotKeepABusyDiskLookingNineTenthsFull() throws IOException {
    try (TestStore store = open()) {
      long live = fillAndThin(store, 91, 11);
      eventually()
          .until(
              () -> {
                store.assertHolds(1, LENGTH);
                return store.status(0).getRemainingBytes() == CAPACITY - live;
              });
    }
  }

  private TestStore open() throws IOException {
    return new TestStore(dir, "d", null, Map.of("ebb.datanode.capacity", "32m"));
  }

  /** Returns the bytes that are left. */
  private static long fillAndThin(TestStore store, int replicas, int oneIn) throws IOException {
    for (long block = 1; block <= replicas; block++) {
      store.put(block, LENGTH);
    }
    store.delete(LongStream.rangeClosed(1, replicas).filter(id -> id % oneIn == 0).toArray());
    return (long) (replicas - replicas / oneIn) * LENGTH;
  }
}
