package io.ebbfs.datanode.store;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.datanode.TestData.filesIn;
import static io.ebbfs.datanode.store.TestStore.await;
import static io.ebbfs.datanode.store.TestStore.grow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskTroubleTest {
  private static final String FULL = "No space left on device";

  @TempDir Path dir;
  private final FaultyFiles files = new FaultyFiles();

  @Test
  void aDiskWhoseErrorsAProbeConfirmsIsDroppedAndLosesNothing() throws IOException {
    try (TestStore store = new TestStore(dir, "a,b", files)) {
      store.put(1, 100);
      store.put(2, 2 * MIB);
      OpenReplica synced = store.store.create(3, MIB);
      grow(synced, 0, 100, Durability.SYNC);
      assertThat(store.fileOf(3)).startsWith(dir.resolve("a"));
      files.failEvery("sync", "a", "Input/output error");
      assertThatThrownBy(() -> store.put(4, 100)).hasMessageContaining("Input/output error");
      eventually().until(() -> store.status(0).getFailed());
      files.hook = (change, path) -> {};

      store.put(5, 100);
      store.delete(2);
      assertThatThrownBy(() -> await(store.store.close(synced))).hasMessageContaining("has failed");
      assertThat(store.report()).containsExactly("STORED 5 100");
      assertThat(store.gauge("reserved.bytes")).isZero();
    }
    try (TestStore store = new TestStore(dir, "a,b")) {
      assertThat(store.report()).contains("STORED 1 100", "STORED 2 2097152", "SALVAGED 3 100");
    }
  }

  @Test
  void aBurstOfErrorsCostsOneProbeAndNoDisk() throws IOException {
    try (TestStore store = new TestStore(dir, "a", files)) {
      AtomicLong probes = new AtomicLong();
      files.hook =
          (change, path) -> {
            if (path.startsWith(dir.resolve("a/segments"))) {
              throw new IOException("Input/output error");
            }
            probes.addAndGet(change.equals("sync") && path.endsWith("probe") ? 1 : 0);
          };
      for (int i = 0; i < 200; i++) {
        assertThatThrownBy(() -> store.put(1, 100)).hasMessageContaining("Input/output error");
      }
      eventually().until(() -> probes.get() > 0);
      files.hook = (change, path) -> {};

      store.put(1, 100);
      assertThat(probes).hasValueLessThan(50);
    }
  }

  @Test
  void aFullDiskStaysWhileOneBesideItFails() throws IOException {
    try (TestStore store = new TestStore(dir, "a,b", files)) {
      store.put(1, 100);
      store.put(2, 2 * MIB);
      files.hook =
          (change, path) -> {
            if (Set.of("create", "write", "move").contains(change)) {
              throw new IOException(
                  path.startsWith(dir.resolve("a")) ? FULL : "Input/output error");
            }
          };
      assertThatThrownBy(() -> store.put(3, 100)).hasMessageContaining(FULL);
      assertThatThrownBy(() -> store.receive(3, 2 * MIB, 1)).hasMessageContaining("Input/output");
      eventually().until(() -> store.status(1).getFailed());

      store.assertHolds(1, 100);
      store.delete(2);
      assertThat(filesIn(dir.resolve("a/replicas"))).isEmpty();
      files.hook = (change, path) -> {};
      store.put(3, 100);
      assertThat(store.report()).containsExactly("STORED 1 100", "STORED 3 100");
    }
  }

  @Test
  void aDirectoryThatTakesADisksPlaceIsNotTouched() throws IOException {
    try (TestStore stranger = new TestStore(dir, "stranger")) {
      stranger.put(1, 2 * MIB);
    }
    // After a second start its index has files that the other's does not know.
    new TestStore(dir, "stranger").close();
    List<Path> strangersIndex =
        filesIn(dir.resolve("stranger/index")).stream().map(Path::getFileName).toList();
    String strangersIdentity = Files.readString(dir.resolve("stranger/identity"));
    try (TestStore store = new TestStore(dir, "a,b")) {
      store.put(1, 2 * MIB);
      Files.move(dir.resolve("a"), dir.resolve("away"));
      Files.move(dir.resolve("stranger"), dir.resolve("a"));

      store.delete(1);
      store.store.disks().identity().raiseEpoch(9);
      eventually().until(() -> store.status(0).getFailed());
    }
    assertThat(dir.resolve("a/identity")).hasContent(strangersIdentity);
    assertThat(filesIn(dir.resolve("a/index"))).map(Path::getFileName).isEqualTo(strangersIndex);
    Files.move(dir.resolve("a"), dir.resolve("stranger"));
    for (String disk : List.of("stranger", "away")) {
      try (TestStore store = new TestStore(dir, disk)) {
        assertThat(store.report()).containsExactly("STORED 1 2097152");
      }
    }
  }

  @Test
  void aBlockThatAFailedDiskMayHoldIsNotCalledAbsent() throws IOException {
    try (TestStore store = new TestStore(dir, "a,b")) {
      store.put(1, 100);
      Files.move(dir.resolve("a"), dir.resolve("away"));
      assertThatThrownBy(() -> await(store.store.recheck(1))).hasCauseInstanceOf(IOException.class);
      eventually().until(() -> store.status(0).getFailed());

      await(store.store.recover(1));
      await(store.store.recover(2));

      assertThat(store.changes).containsExactly("STORED 1 100", "ABSENT 2 0");
    }
  }

  @Test
  void aBlockThatWasCalledAbsentTakesNoWriteAfterAPowerLoss() throws IOException {
    try (TestStore store = new TestStore(dir, "a", files)) {
      files.failEvery("sync", "a", FULL);
      assertThatThrownBy(() -> await(store.store.recover(7))).hasMessageContaining(FULL);
      assertThat(store.changes).isEmpty();
      files.hook = (change, path) -> {};
      await(store.store.recover(7));
      assertThat(store.changes).containsExactly("ABSENT 7 0");
      files.image(FaultyFiles.Crash.POWER_LOSS, dir.resolve("a"), dir.resolve("image"));
    }
    try (TestStore store = new TestStore(dir, "image")) {
      assertThatThrownBy(() -> store.store.create(7, MIB)).hasMessageContaining("a new block");
      grow(store.store.create(8, MIB), 0, 100, Durability.SYNC);
    }
  }

  @Test
  void aFenceOutlastsAnyNumberOfLaterOnes() throws IOException {
    try (TestStore store = new TestStore(dir, "a")) {
      Fences fences = new Fences(store.store.disks().identity(), Runnable::run);
      for (long block = 2; block <= 300_000; block += 2) {
        fences.add(block);
      }

      assertThat(fences.stops(2)).isTrue();
      assertThat(fences.stops(299_999)).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"create", "write", "sync", "move"})
  void noFailedWriteKeepsItsReservation(String failingChange) throws IOException {
    try (TestStore store = new TestStore(dir, "a", files)) {
      files.failEvery(failingChange, "a", FULL);
      List<Throwable> outcomes = new ArrayList<>();
      long block = 0;
      for (int length : new int[] {100, MIB + 1}) {
        long copied = ++block;
        long aborted = ++block;
        outcomes.add(catchThrowable(() -> store.put(copied, length)));
        outcomes.add(catchThrowable(() -> store.receive(aborted, length, 0).abort()));
      }
      for (Durability durability : List.of(Durability.BUFFER, Durability.FLUSH, Durability.SYNC)) {
        OpenReplica replica = store.store.create(++block, MIB);
        assertThat(store.gauge("reserved.bytes")).isEqualTo(MIB);
        outcomes.add(catchThrowable(() -> grow(replica, 0, 100, durability)));
        outcomes.add(catchThrowable(() -> await(store.store.close(replica))));
      }

      assertThat(outcomes).anyMatch(Objects::nonNull);
      assertThat(store.gauge("reserved.bytes")).isZero();
    }
  }
}
