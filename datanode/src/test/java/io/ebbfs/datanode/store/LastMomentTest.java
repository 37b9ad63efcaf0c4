package io.ebbfs.datanode.store;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.filesIn;
import static io.ebbfs.datanode.store.TestStore.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy that has all its bytes can still be refused. */
class LastMomentTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(ints = {100, 2 * MIB})
  void aNodeThatBeganToLeaveKeepsNothingOfTheCopy(int length) throws IOException {
    try (TestStore store = new TestStore(dir, "d")) {
      IncomingCopy copy = store.receive(1, length, 0);
      store.store.refuseCopies(true);
      assertThatThrownBy(() -> await(copy.commit())).hasMessageContaining("is leaving");
      assertThat(store.gauge("reserved.bytes")).isZero();
      assertThat(filesIn(dir.resolve("d/scratch"))).isEmpty();
    }
    try (TestStore store = new TestStore(dir, "d")) {
      assertThat(store.report()).isEmpty();
    }
  }

  @Test
  void theFillCountsIncomingCopiesButNotWhatWritersMayNeverUse() throws IOException {
    try (TestStore store = new TestStore(dir, "d")) {
      store.store.create(9, 50 * MIB);
      IncomingCopy first = store.receive(1, 3 * MIB, 0, 0.05);
      IncomingCopy second = store.receive(2, 2 * MIB, 0, 0.05);
      assertThatThrownBy(() -> store.receive(3, 1, 0, 0.05)).hasMessageContaining("5% full");
      await(first.commit());

      store.put(4, 1);
      assertThatThrownBy(() -> await(second.commit())).hasMessageContaining("5% full");
      assertThat(store.report()).containsExactly("STORED 1 3145728", "STORED 4 1");
      assertThat(store.gauge("reserved.bytes")).isEqualTo(50 * MIB);
    }
  }
}
