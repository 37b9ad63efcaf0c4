package io.ebbfs.datanode.store;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.datanode.TestData.filesIn;
import static io.ebbfs.datanode.store.TestStore.await;
import static io.ebbfs.datanode.store.TestStore.grow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.Counter;
import io.ebbfs.datanode.TestData;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BadReplicaTest {
  private static final String SCAN = "dfs.datanode.scan.period.hours";

  @TempDir Path dir;
  private final FaultyFiles files = new FaultyFiles();

  @Test
  void theScannerFindsEveryKindOfDamageAndBlamesNothingElse() throws IOException {
    try (TestStore store = new TestStore(dir, "a", null, Map.of(SCAN, "200ms"))) {
      for (long block = 1; block <= 6; block++) {
        store.put(block, block <= 2 ? 5000 : MIB + 1);
      }
      store.corrupt(2);
      store.corrupt(3);
      TestData.cutOff(store.fileOf(4), 1);
      Files.delete(store.fileOf(5));

      eventually().until(() -> store.count("replicas.corrupt") == 4 && store.changes.size() >= 10);

      assertThat(store.report())
          .containsExactly(
              "STORED 1 5000",
              "CORRUPT 2 5000",
              "CORRUPT 3 1048577",
              "CORRUPT 4 1048577",
              "CORRUPT 5 1048577",
              "STORED 6 1048577");
      assertThat(filesIn(dir.resolve("a/replicas"))).hasSize(3);
    }
  }

  @Test
  void theScannerSpreadsItsWorkAndKeepsItsPlaceAcrossRestarts() throws IOException {
    try (TestStore store = new TestStore(dir, "a")) {
      for (long block = 1; block <= 100; block++) {
        store.put(block, 100);
      }
    }
    Counter scanned;
    try (TestStore store = new TestStore(dir, "a", null, Map.of(SCAN, "10s"))) {
      scanned = store.metrics.counter("scanned.bytes");
      eventually().until(() -> scanned.getCount() > 0);
      store.corrupt(1);
    }
    long done = scanned.getCount() / 100;
    assertThat(done).isLessThan(99);
    try (TestStore store = new TestStore(dir, "a")) {
      store.corrupt(done + 1);
    }

    try (TestStore store = new TestStore(dir, "a", null, Map.of(SCAN, "2s"))) {
      eventually().until(() -> store.changes.size() == 2);
      assertThat(store.changes).containsExactly("CORRUPT " + (done + 1) + " 100", "CORRUPT 1 100");
    }
  }

  @Test
  void aReplicaThatReadsWellAgainIsOfferedAgainAlsoAfterARestart() throws IOException {
    Path away = dir.resolve("away");
    try (TestStore store = new TestStore(dir, "a")) {
      store.put(1, MIB + 1);
      store.put(2, 100);
      Path file = store.fileOf(1);
      Files.move(file, away);
      // A directory opens, and then gives an error for every read.
      Files.createDirectory(file);
      store.corrupt(2);
      await(store.store.recheck(1));
      await(store.store.recheck(2));
      assertThat(store.changes).endsWith("CORRUPT 1 1048577", "CORRUPT 2 100");

      Files.delete(file);
      Files.move(away, file);
      eventually().until(() -> store.changes.contains("SALVAGED 1 1048577"));
      assertThat(store.report()).containsExactly("SALVAGED 1 1048577", "CORRUPT 2 100");
    }
    try (TestStore store = new TestStore(dir, "a")) {
      store.corrupt(2);
      eventually().until(() -> store.report().contains("SALVAGED 2 100"));
    }
  }

  @Test
  void aFlushedReplicaWhoseLastSyncFailedIsWrittenAgainAndOffered() throws IOException {
    try (TestStore store = new TestStore(dir, "a", files)) {
      OpenReplica replica = store.store.create(1, MIB);
      grow(replica, 0, 100, Durability.SYNC);
      grow(replica, 100, 9000, Durability.FLUSH);
      files.failEvery("sync", "replicas", "disk trouble");
      assertThatThrownBy(() -> await(store.store.close(replica))).hasMessageContaining("trouble");
      AtomicLong writes = new AtomicLong();
      files.hook =
          (change, path) ->
              writes.addAndGet(
                  change.equals("write") && path.getParent().endsWith("replicas") ? 1 : 0);

      eventually().until(() -> store.changes.size() == 2);

      assertThat(store.changes).containsExactly("CORRUPT 1 9000", "SALVAGED 1 9000");
      assertThat(store.report()).containsExactly("SALVAGED 1 9000");
      assertThat(writes).hasPositiveValue();
      assertThatThrownBy(() -> await(store.store.close(replica))).hasMessageContaining("trouble");
    }
  }

  @Test
  void aFileThatHoldsAnotherBlockIsNotServed() throws IOException {
    try (TestStore store = new TestStore(dir, "a");
        TestStore other = new TestStore(dir, "b")) {
      for (int length : new int[] {9000, 2 * MIB}) {
        long block = length;
        store.put(block, length);
        other.put(block + 1, length);
        Files.copy(
            other.fileOf(block + 1), store.fileOf(block), StandardCopyOption.REPLACE_EXISTING);

        assertThatThrownBy(() -> store.store.read(block)).hasMessageContaining("another block");
        await(store.store.recheck(block));
        assertThat(store.changes).endsWith("CORRUPT " + block + " " + length);
      }
    }
  }

  @Test
  void nothingIsAddedToASegmentThatSomeoneHasRemoved() throws IOException {
    try (TestStore store = new TestStore(dir, "a")) {
      store.put(1, 100);
      Files.delete(store.fileOf(1));
      store.put(2, 100);

      store.assertHolds(2, 100);
    }
  }

  @Test
  void aReplicaIsNeverReportedIntactWithLessThanWasAcknowledged() throws IOException {
    try (TestStore store = new TestStore(dir, "a", files)) {
      OpenReplica replica = store.store.create(1, MIB);
      grow(replica, 0, 4096, Durability.BUFFER);
      grow(replica, 4096, 8192, Durability.BUFFER);
      AtomicLong writes = new AtomicLong();
      files.hook =
          (change, path) -> {
            // The header, and the first packet's data and checksums, get through.
            if (change.equals("write") && writes.incrementAndGet() == 4) {
              throw new IOException("disk trouble");
            }
          };

      assertThatThrownBy(() -> grow(replica, 8192, 9000, Durability.FLUSH))
          .hasMessageContaining("trouble");
      await(store.store.close(replica));

      assertThat(store.changes).containsExactly("ABSENT 1 0");
    }
  }
}
