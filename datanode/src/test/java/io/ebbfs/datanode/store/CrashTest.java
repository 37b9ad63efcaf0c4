package io.ebbfs.datanode.store;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.datanode.TestData.filesIn;
import static io.ebbfs.datanode.store.TestStore.await;
import static io.ebbfs.datanode.store.TestStore.grow;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.datanode.store.FaultyFiles.Crash;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Crashes a store before every change that it makes to a file, and starts it on what is left. */
class CrashTest {
  private record Image(Path dir, String moment, Map<Long, Integer> promised, Set<Long> deleted) {}

  @TempDir Path dir;
  private final FaultyFiles files = new FaultyFiles();
  private final Map<Long, Integer> promised = new ConcurrentHashMap<>();
  private final Set<Long> deleted = ConcurrentHashMap.newKeySet();
  private final List<Image> images = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @EnumSource
  void aWritersAcknowledgedBytesSurvive(Crash crash) throws IOException {
    try (TestStore live = new TestStore(dir, "a", files)) {
      files.hook = (change, path) -> capture(crash, change + " " + path, "a");
      OpenReplica replica = live.store.create(1, MIB);
      int length = 0;
      for (int end : new int[] {100, 150, 170, 200, 4096, 5000, 5001, 9000}) {
        boolean sync = Set.of(100, 200, 4096, 5000).contains(end);
        grow(replica, length, end, sync ? Durability.SYNC : Durability.FLUSH);
        length = end;
        if (sync || crash == Crash.KILL) {
          promised.put(1L, length);
        }
      }
      await(live.store.close(replica));
      promised.put(1L, length);
      capture(crash, "the end", "a");
    }
    assertThat(checkImages("a")).contains("SALVAGED 1 100", "SALVAGED 1 5000", "STORED 1 9000");
  }

  @ParameterizedTest
  @EnumSource
  void copiesDeletesAndCompactionLoseNothingAndBringNothingBack(Crash crash) throws IOException {
    try (TestStore live = new TestStore(dir, "a,b", files)) {
      files.hook = (change, path) -> capture(crash, change + " " + path, "a", "b");
      put(live, 1, 9000, 0);
      put(live, 2, 20_000, 0);
      put(live, 3, 100, 0);
      put(live, 3, MIB + 1, 1);
      put(live, 3, MIB + 1, 1);
      for (long block : new long[] {3, 2}) {
        promised.remove(block);
        live.delete(block);
        deleted.add(block);
      }
      eventually().until(() -> live.metrics.counter("compactions").getCount() == 1);
      capture(crash, "the end", "a", "b");
    }
    assertThat(checkImages("a,b")).noneMatch(replica -> replica.startsWith("SALVAGED"));
  }

  private void put(TestStore live, long block, int length, int disk) throws IOException {
    await(live.receive(block, length, disk).commit());
    promised.put(block, length);
  }

  private void capture(Crash crash, String moment, String... disks) throws IOException {
    synchronized (files) {
      Set<Long> gone = Set.copyOf(deleted);
      Map<Long, Integer> kept = new HashMap<>(promised);
      Path image = dir.resolve("image" + images.size());
      for (String disk : disks) {
        files.image(crash, dir.resolve(disk), image.resolve(disk));
      }
      // A delete may have been ordered while the index was being copied.
      kept.keySet().retainAll(promised.keySet());
      images.add(new Image(image, moment, kept, gone));
    }
  }

  /** Returns all replicas of all images. */
  private List<String> checkImages(String disks) throws IOException {
    List<String> seen = new ArrayList<>();
    assertThat(images).hasSizeGreaterThan(20);
    for (Image image : images) {
      try (TestStore restarted = new TestStore(image.dir(), disks)) {
        seen.addAll(restarted.report());
        Map<Long, Long> lengths = new HashMap<>();
        for (ReplicaChange replica : restarted.replicas()) {
          assertThat(replica.getKind()).as(image.moment()).isNotEqualTo(ReplicaChange.Kind.CORRUPT);
          assertThat(lengths.put(replica.getBlockId(), replica.getLength())).isNull();
        }
        image
            .promised()
            .forEach(
                (block, length) ->
                    assertThat(lengths.get(block))
                        .as(image.moment())
                        .isGreaterThanOrEqualTo((long) length));
        assertThat(lengths.keySet()).as(image.moment()).noneMatch(image.deleted()::contains);
        assertThat(filesIn(image.dir().resolve("a/scratch"))).isEmpty();
      }
    }
    return seen;
  }
}
