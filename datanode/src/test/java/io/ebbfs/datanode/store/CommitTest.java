package io.ebbfs.datanode.store;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.datanode.TestData.filesIn;
import static io.ebbfs.datanode.store.TestStore.CAPACITY;
import static io.ebbfs.datanode.store.TestStore.await;
import static io.ebbfs.datanode.store.TestStore.grow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.Counter;
import io.ebbfs.datanode.TestData;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommitTest {
  @TempDir Path dir;
  private final FaultyFiles files = new FaultyFiles();

  @Test
  void aBatchOfSmallReplicasCostsTwoSyncs() throws IOException {
    try (TestStore store = new TestStore(dir, "a")) {
      store.put(100, 1);
      List<IncomingCopy> copies = new ArrayList<>();
      for (long block = 1; block <= 64; block++) {
        copies.add(store.receive(block, 65_536, 0));
      }
      eventually().until(CommitTest::committersAreIdle);
      Counter syncs = store.metrics.counter(ReplicaStore.SYNCS);
      long before = syncs.getCount();
      List<CompletionStage<?>> commits = new ArrayList<>();
      store.store.wakeups().batch(() -> copies.forEach(copy -> commits.add(copy.commit())));
      commits.forEach(TestStore::await);
      assertThat(syncs.getCount() - before).isEqualTo(2);
      assertThat(store.report()).hasSize(65);
    }
  }

  /** Nine at once are more than a disk takes past the page cache. */
  @Test
  void largeCopiesArriveWholeWhereverTheyEnd() throws IOException {
    List<Integer> lengths =
        List.of(
            MIB + 1,
            MIB + 4096,
            2 * MIB - 1,
            2 * MIB,
            2 * MIB + 1,
            3 * MIB + 4097,
            4 * MIB,
            5 * MIB,
            MIB + 9);
    try (TestStore store = new TestStore(dir, "a")) {
      for (int i = 0; i < 20; i++) {
        store.receive(100, 3 * MIB, 0).abort();
        eventually().until(() -> filesIn(dir.resolve("a/scratch")).isEmpty());
      }
      List<IncomingCopy> copies = new ArrayList<>();
      for (int length : lengths) {
        copies.add(store.receive(copies.size() + 1, length, 0));
      }
      copies.forEach(copy -> await(copy.commit()));
      assertThat(store.report()).hasSize(lengths.size()).allMatch(it -> it.startsWith("STORED"));
    }
  }

  private static boolean committersAreIdle() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("datanode-commit"))
        .allMatch(thread -> thread.getState() == Thread.State.TIMED_WAITING);
  }

  @Test
  void aBlocksChangesAreReportedInOrderAcrossDisks() throws IOException {
    try (TestStore store = new TestStore(dir, "a,b")) {
      List<String> expected = new ArrayList<>();
      for (int round = 1; round <= 50; round++) {
        store.receive(1, round, round % 2).commit();
        expected.add("STORED 1 " + round);
        if (round % 3 == 0) {
          store.store.delete(1, () -> true, store::record);
          expected.add("ABSENT 1 0");
        }
      }
      eventually().until(() -> store.changes.size() == expected.size());
      assertThat(store.changes).isEqualTo(expected);
      assertThat(store.report()).containsExactly("STORED 1 50");
    }
  }

  @Test
  void compactionGivesAllSpaceBackAndDisturbsNoReader() throws IOException {
    Path segments = dir.resolve("a/segments");
    try (TestStore store = new TestStore(dir, "a")) {
      for (long block = 1; block <= 100; block++) {
        store.put(block, 50_000);
      }
      try (ReplicaReader early = store.store.read(1)) {
        store.delete(LongStream.rangeClosed(1, 50).toArray());
        eventually()
            .until(
                () -> {
                  store.assertHolds(100, 50_000);
                  return store.status(0).getRemainingBytes() == CAPACITY - 50 * 50_000;
                });
        assertThat(Files.size(filesIn(segments).get(0))).isLessThan(51 * 50_000);
        ByteBuffer bytes = ByteBuffer.allocate(50_000);
        early.read(0, bytes);
        assertThat(bytes.array()).isEqualTo(TestData.bytes(1, 50_000));
      }
      assertThat(store.report()).hasSize(50);
      assertThat(store.changes).hasSize(150);

      store.delete(LongStream.rangeClosed(51, 100).toArray());
      eventually().until(() -> store.status(0).getRemainingBytes() == CAPACITY);
      assertThat(filesIn(segments)).isEmpty();
      store.put(101, 1);
    }
    try (TestStore store = new TestStore(dir, "a")) {
      assertThat(store.report()).containsExactly("STORED 101 1");
    }
  }

  @Test
  void aReplicaDeletedWhileItIsBeingCompactedStaysDeleted() throws IOException {
    try (TestStore store = new TestStore(dir, "a", files)) {
      for (long block = 1; block <= 3; block++) {
        store.put(block, 100);
      }
      files.hook =
          (change, path) -> {
            if (change.equals("create") && path.endsWith("segments/2")) {
              store.store.delete(2, () -> true, store::record);
            }
          };
      store.delete(1);
      eventually().until(() -> store.status(0).getRemainingBytes() == CAPACITY - 100);
      assertThat(store.report()).containsExactly("STORED 3 100");
    }
  }

  @Test
  void aDiskThatTakesNoBytesKeepsWhatItHasStillDeletesAndLeaksNoReservation() throws IOException {
    try (TestStore store = new TestStore(dir, "a", files)) {
      store.put(1, 100);
      store.put(2, 2 * MIB);
      OpenReplica synced = store.store.create(3, MIB);
      grow(synced, 0, 100, Durability.SYNC);
      OpenReplica buffered = store.store.create(4, MIB);
      grow(buffered, 0, 100, Durability.BUFFER);

      failEvery("write");
      assertFails(() -> store.put(1, 200));
      assertFails(() -> store.put(1, 2 * MIB));
      assertFails(() -> grow(synced, 100, 200, Durability.FLUSH));
      assertFails(() -> await(store.store.close(buffered)));
      store.delete(2);

      failEvery("nothing");
      await(store.store.close(synced));
      assertThat(store.changes).endsWith("ABSENT 4 0", "ABSENT 2 0", "STORED 3 100");
      assertThat(store.report()).containsExactly("STORED 1 100", "STORED 3 100");
      eventually().until(() -> store.status(0).getRemainingBytes() == CAPACITY - 200);
    }
  }

  @Test
  void aReplicaWhoseLastSyncFailsIsNeitherVouchedForNorDeleted() throws IOException {
    try (TestStore store = new TestStore(dir, "a", files)) {
      OpenReplica replica = store.store.create(1, MIB);
      grow(replica, 0, 100, Durability.SYNC);
      failEvery("sync");
      assertFails(() -> await(store.store.close(replica)));
      assertFails(() -> await(store.store.recover(1)));
      assertThat(store.changes).containsExactly("CORRUPT 1 100", "CORRUPT 1 100");
    }
    try (TestStore store = new TestStore(dir, "a")) {
      store.assertHolds(1, 100);
    }
  }

  @Test
  void anEpochCountsOnlyOnceItIsSavedWhileATxidMayWait() throws IOException {
    try (TestStore store = new TestStore(dir, "a", files)) {
      NodeIdentity identity = store.store.disks().identity();
      failEvery("write");
      identity.observeTxid(7);
      identity.saveTxid();
      assertFails(() -> identity.raiseEpoch(3));
      assertThat(identity.epoch()).isZero();
      failEvery("nothing");
    }
    try (TestStore store = new TestStore(dir, "a")) {
      assertThat(store.store.disks().identity().txid()).isEqualTo(7);
    }
  }

  @Test
  void smallWritesGetFilesOnceTheBuffersAreFull() throws IOException {
    try (TestStore store = new TestStore(dir, "a")) {
      for (long block = 1; block <= 66; block++) {
        grow(store.store.create(block, MIB), 0, MIB, Durability.BUFFER);
      }
      assertThat(filesIn(dir.resolve("a/replicas"))).hasSizeBetween(2, 65);
    }
    try (TestStore store = new TestStore(dir, "a")) {
      assertThat(store.report()).hasSize(66).allMatch(replica -> replica.startsWith("STORED"));
    }
  }

  private void failEvery(String failingChange) {
    // The probe is spared, or the disk would be dropped a second later.
    files.hook =
        (change, path) -> {
          if (change.equals(failingChange) && !path.endsWith("probe")) {
            throw new IOException("disk trouble");
          }
        };
  }

  private static void assertFails(ThrowingCallable call) {
    assertThatThrownBy(call).hasMessageContaining("disk trouble");
  }
}
