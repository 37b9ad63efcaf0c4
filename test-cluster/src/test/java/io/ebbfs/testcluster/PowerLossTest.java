package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every datanode loses power at the same moment, under writes, syncs, deletes and compaction. */
class PowerLossTest extends ClusterTest {
  private static final List<String> NODES = List.of("dn1", "dn2");

  /** RocksDB writes past the file layer. A real index would end up between the first two. */
  enum Index {
    KEEPS_EVERY_WRITE,
    LOSES_SYNCED_WRITES_TOO,
    IS_GONE
  }

  @ParameterizedTest
  @EnumSource
  void closedFilesAndSyncedBytesSurvive(Index index) throws IOException {
    PowerSupply power = new PowerSupply();
    start(0, 1, Map.of(Settings.REPLICATION.key(), "2"));
    cluster.useFileLayer(power::over);
    for (String node : NODES) {
      assertThat(cluster.addDatanode("/r1", Map.of())).isEqualTo(node);
    }
    Workload workload = new Workload(cluster.config());

    try (Workload.Run run = workload.start(1);
        EbbClient client = EbbClient.connect(cluster.config())) {
      run.awaitFiles(30);
      for (String node : NODES) {
        copyDirectory(indexOf(node), dir.resolve("earlier-" + node));
      }
      long compactions = compactions();
      run.awaitMoment(() -> compactions() > compactions);
      run.awaitFiles(20);
      EbbOutputStream unsynced = client.create(EbbPath.of("/unsynced"));
      unsynced.write(new byte[100_000]);
      unsynced.hflush();
      power.cut();
      cluster.stopNamenode();
      power.release();
    }
    NODES.forEach(cluster::stopDatanode);
    assertThat(power.dropUnsynced()).isGreaterThan(200_000);
    for (String node : index == Index.KEEPS_EVERY_WRITE ? List.<String>of() : NODES) {
      MoreFiles.deleteRecursively(indexOf(node), RecursiveDeleteOption.ALLOW_INSECURE);
      if (index == Index.LOSES_SYNCED_WRITES_TOO) {
        Files.move(dir.resolve("earlier-" + node), indexOf(node));
      }
    }

    cluster.useFileLayer(UnaryOperator.identity());
    cluster.startNamenode();
    for (String node : NODES) {
      cluster.startDatanode(node);
    }
    workload.assertNothingLost();
  }

  private long compactions() {
    return cluster.datanode("dn1").metrics().counter("compactions").getCount();
  }

  private Path indexOf(String node) {
    return cluster.dataDir(node).resolve("index");
  }

  private static void copyDirectory(Path from, Path to) throws IOException {
    Files.createDirectory(to);
    for (Path file : MoreFiles.listFiles(from)) {
      Files.copy(file, to.resolve(file.getFileName()));
    }
  }
}
