package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedReplica;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.ReplicaLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

class BadDiskTest extends ClusterTest {
  private static final Map<String, String> QUICK_SCAN = Map.of(Settings.SCAN_PERIOD.key(), "500ms");
  private static final Map<String, String> NO_SCAN = Map.of(Settings.SCAN_PERIOD.key(), "off");

  @Test
  void theScannerGetsBadReplicasReplacedWithNoSpareNode() throws IOException {
    start(3, 1, QUICK_SCAN);
    files.small(3).large(1);
    cluster.awaitSettled();
    List<CheckedBlock> blocks = files.blocks();
    for (CheckedBlock block : blocks) {
      flip(block, "dn1");
    }

    awaitCopies(blocks.size());

    cluster.stopDatanode("dn2");
    cluster.stopDatanode("dn3");
    files.assertIntact();
  }

  @Test
  void aReaderGetsGoodBytesAndTheBadReplicaIsReplaced() throws IOException {
    start(3, 1, NO_SCAN);
    files.small(1);
    cluster.awaitSettled();
    flip(files.blocks().get(0), "dn1");

    eventually()
        .until(
            () -> {
              files.assertIntact();
              return cluster.datanode("dn1").metrics().counter("replicas.corrupt").getCount() > 0;
            });

    awaitCopies(1);
  }

  @Test
  void aDrainFindsABadSourceAndWaitsUntilItReadsWellAgain() throws IOException {
    start(2, 1, NO_SCAN);
    files.write("/only", 9000, CreateOptions.DEFAULT.withReplication(1));
    CheckedBlock block = files.blocks().get(0);
    String holder = block.getReplicas(0).getNode().getName();
    flip(block, holder);

    cluster.exclude(holder);
    awaitBlocked(holder, Blocked.Reason.NO_READABLE_COPY);
    flip(block, holder);

    awaitDecommissioned(holder);
    cluster.wipe(holder);
    files.assertIntact();
  }

  @Test
  void whenAllCopiesAreBadAReadNamesTheFileAndNoneIsDeleted() throws IOException {
    start(3, 1, NO_SCAN);
    files.write("/precious", 9000, CreateOptions.DEFAULT);
    cluster.awaitSettled();
    CheckedBlock block = files.blocks().get(0);
    for (String node : List.of("dn1", "dn2", "dn3")) {
      flip(block, node);
    }

    assertThatThrownBy(files::assertIntact).hasMessageContaining("Cannot read /precious");
    cluster.awaitReport("missing", report -> report.getMissingBlocks() == 1 && report.getSettled());
    assertThat(files.blocks().get(0).getReplicasList()).hasSize(3).allMatch(CheckedReplica::getBad);

    flip(block, "dn2");
    awaitCopies(2);
    files.assertIntact();
  }

  @Test
  void aFailedDiskIsRepairedAtOnceAndSoIsANodesLastOne() throws IOException {
    start(2, 1, Map.of(Settings.REPLICATION.key(), "2"));
    cluster.stopDatanode("dn2");
    String node = cluster.addDatanode("/r1", Map.of(Settings.DATA_DIRS.key(), "../one,../two"));
    files.small(20).large(1);
    cluster.awaitSettled();

    Files.move(dir.resolve("one"), dir.resolve("away"));
    awaitCopies(1);
    assertThat(cluster.reportOf(node).getBlocks()).isEqualTo(files.blocks().size());
    assertThat(cluster.reportOf(node).getFailedDisks()).isEqualTo(1);

    cluster.startDatanode("dn2");
    Files.move(dir.resolve("two"), dir.resolve("away too"));
    eventually().until(cluster.datanode(node).ended()::isCompletedExceptionally);
    cluster.awaitSettled();
    cluster.stopDatanode("dn1");
    files.assertIntact();
  }

  @Test
  void aFullClusterServesReadsAndDeletesAndThenTakesWritesAgain() throws IOException {
    start(1, 1, Map.of(Settings.DISK_CAPACITY.key(), "1m", Settings.REPLICATION.key(), "1"));
    assertThatThrownBy(() -> files.small(100))
        .isInstanceOfSatisfying(
            EbbException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.NO_SPACE));
    files.assertIntact();

    cluster.client().delete(EbbPath.of("/small"), true);

    cluster.awaitReport("all free", report -> report.getCapacity().getRemainingBytes() == 1 << 20);
    new StoredFiles(cluster).small(20).assertIntact();
  }

  private void awaitCopies(int count) {
    eventually().until(() -> gauge("copies.done") >= count);
    cluster.awaitSettled();
  }

  private static ConditionFactory eventually() {
    return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(10));
  }

  /** Flips a byte in the middle of a replica. A second call mends it. */
  private void flip(CheckedBlock block, String node) throws IOException {
    ReplicaLocation at =
        cluster
            .admin()
            .locateReplica(new BlockId(block.getId()), cluster.reportOf(node).getAddress());
    assertThat(at.getLength()).isEqualTo(block.getLength());
    Damage.flipByte(Path.of(at.getFile()), at.getOffset() + at.getLength() / 2);
  }
}
