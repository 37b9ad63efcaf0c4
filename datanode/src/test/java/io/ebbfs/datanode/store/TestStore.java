package io.ebbfs.datanode.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.config.Config;
import io.ebbfs.datanode.TestData;
import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.datanode.files.LocalFiles;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReplicaLocation;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;

/** A store of 100 MiB a disk, with calls that wait. */
final class TestStore implements AutoCloseable {
  static final long CAPACITY = 100L * TestData.MIB;

  final MetricRegistry metrics = new MetricRegistry();
  final List<String> changes = new CopyOnWriteArrayList<>();
  final ReplicaStore store;

  TestStore(Path dir, String disks) throws IOException {
    this(dir, disks, null);
  }

  TestStore(Path dir, String disks, FileLayer files) throws IOException {
    this(dir, disks, files, Map.of("dfs.datanode.scan.period.hours", "-1"));
  }

  TestStore(Path dir, String disks, FileLayer files, Map<String, String> settings)
      throws IOException {
    Config config =
        Config.of(dir, Map.of("dfs.datanode.data.dir", disks, "ebb.datanode.capacity", "100m"))
            .with(settings);
    FileLayer layer = files != null ? files : new LocalFiles(metrics.counter(ReplicaStore.SYNCS));
    store = new ReplicaStore(config, layer, metrics);
    store.reportTo(this::record);
  }

  void record(ReplicaChange change) {
    changes.add(describe(change));
  }

  static void await(CompletionStage<?> stage) {
    stage.toCompletableFuture().join();
  }

  static void grow(OpenReplica replica, int from, int to, Durability durability)
      throws IOException {
    await(replica.append(TestData.packet(TestData.bytes(replica.block, to), from, to), durability));
  }

  /** A copy that has all its bytes, which came in pieces that ignore chunk boundaries. */
  IncomingCopy receive(long block, int length, int disk) throws IOException {
    return receive(block, length, disk, 0);
  }

  IncomingCopy receive(long block, int length, int disk, double maxFill) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(TestData.bytes(block, length));
    IncomingCopy copy = store.receive(block, length, status(disk).getId(), maxFill);
    copy.expect(Checksums.compute(bytes), length);
    int step = length / 3 + 1;
    for (int from = 0; from < length; from += step) {
      copy.write(bytes.slice(from, Math.min(step, length - from)));
    }
    return copy;
  }

  void put(long block, int length) throws IOException {
    await(receive(block, length, 0).commit());
  }

  void delete(long... blocks) {
    List<CompletionStage<?>> deletes = new ArrayList<>();
    store
        .wakeups()
        .batch(
            () -> {
              for (long block : blocks) {
                deletes.add(store.delete(block, () -> true, this::record));
              }
            });
    deletes.forEach(TestStore::await);
  }

  Path fileOf(long block) throws IOException {
    return Path.of(store.locate(block).getFile());
  }

  /** Flips the replica's last byte. A second call mends it. */
  void corrupt(long block) throws IOException {
    ReplicaLocation at = store.locate(block);
    TestData.flipByte(Path.of(at.getFile()), at.getOffset() + at.getLength() - 1);
  }

  long count(String counter) {
    return metrics.counter(counter).getCount();
  }

  long gauge(String name) {
    return (Long) metrics.getGauges().get(name).getValue();
  }

  DiskStatus status(int disk) {
    return store.disks().statuses().get(disk);
  }

  List<ReplicaChange> replicas() throws IOException {
    List<ReplicaChange> all = new ArrayList<>();
    for (DiskStatus disk : store.disks().statuses()) {
      all.addAll(store.disks().list(disk.getId(), 0, Integer.MAX_VALUE));
    }
    return all;
  }

  /** Each replica as "KIND block length". Those that are not corrupt are checked byte for byte. */
  List<String> report() throws IOException {
    List<String> report = new ArrayList<>();
    for (ReplicaChange replica : replicas()) {
      if (replica.getKind() != ReplicaChange.Kind.CORRUPT && replica.getLength() > 0) {
        assertHolds(replica.getBlockId(), (int) replica.getLength());
      }
      report.add(describe(replica));
    }
    return report;
  }

  void assertHolds(long block, int length) throws IOException {
    try (ReplicaReader reader = store.read(block)) {
      ByteBuffer bytes = ByteBuffer.allocate((int) reader.length());
      reader.read(0, bytes);
      assertThat(bytes.flip()).isEqualTo(ByteBuffer.wrap(TestData.bytes(block, length)));
      assertThat(reader.checksums(0, length)).isEqualTo(Checksums.compute(bytes));
    }
  }

  private static String describe(ReplicaChange change) {
    return change.getKind() + " " + change.getBlockId() + " " + change.getLength();
  }

  @Override
  public void close() throws IOException {
    store.close();
  }
}
