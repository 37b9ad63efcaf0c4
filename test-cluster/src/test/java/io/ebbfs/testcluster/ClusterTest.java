package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.ebbfs.common.metrics.Readings;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.DrainStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A cluster for each test, in which the backstop audit must never find anything. */
abstract class ClusterTest {
  @TempDir Path dir;
  MiniCluster cluster;
  StoredFiles files;

  void start(int datanodes) throws IOException {
    start(datanodes, 1, Map.of());
  }

  void start(int datanodes, int racks, Map<String, String> settings) throws IOException {
    cluster = MiniCluster.start(dir, datanodes, racks, settings);
    files = new StoredFiles(cluster);
  }

  @AfterEach
  void stopCluster() throws IOException {
    try (MiniCluster stopping = cluster) {
      assertThat(gauge("audit.findings")).isZero();
    }
  }

  void restartNamenode() throws IOException {
    cluster.stopNamenode();
    cluster.startNamenode();
  }

  long gauge(String name) {
    return Readings.of(cluster.namenode().metrics()).numbers().get(name).get(Map.of()).longValue();
  }

  void copyDataDir(String from, String to) throws IOException {
    Path original = cluster.dataDir(from);
    try (Stream<Path> tree = Files.walk(original)) {
      for (Path each : tree.toList()) {
        Files.copy(each, cluster.dataDir(to).resolve(original.relativize(each)));
      }
    }
  }

  AdminState stateOf(String node) throws IOException {
    return cluster.reportOf(node).getAdminState();
  }

  void forceExclude(String... entries) throws IOException {
    Files.write(cluster.excludeFile(), List.of(entries));
    cluster.admin().refreshNodes(true, false);
  }

  DrainStatus drainOf(String node) throws IOException {
    return cluster.admin().drains(List.of(node)).getDrains(0);
  }

  DrainStatus awaitDrain(String node, Predicate<DrainStatus> condition) {
    return await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(10))
        .until(() -> drainOf(node), condition);
  }

  DrainStatus awaitDecommissioned(String node) {
    return awaitDrain(node, drain -> drain.getState() == AdminState.DECOMMISSIONED);
  }

  /** Waits until every block that is left is blocked for this reason. */
  Blocked awaitBlocked(String node, Blocked.Reason reason) {
    return awaitDrain(
            node,
            drain ->
                drain.getBlockedCount() == 1
                    && drain.getBlocked(0).getReason() == reason
                    && drain.getBlocked(0).getBlocks() == drain.getBlocksLeft())
        .getBlocked(0);
  }
}
