package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.SafeModeRequest.Action;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RepairTest extends ClusterTest {
  private static final Map<String, String> QUICK_DEATH = Map.of(Settings.DEAD_AFTER.key(), "3s");

  private void awaitDead(String name) {
    cluster.awaitReport(
        name + " dead",
        report ->
            report.getDatanodesList().stream()
                .anyMatch(
                    n ->
                        n.getAddress().getName().equals(name) && n.getLiveness() == Liveness.DEAD));
  }

  @Test
  void aDeadNodesBlocksAreRepairedAndItsReturnIsTrimmed() throws IOException {
    start(4, 1, QUICK_DEATH);
    files.small(60).large(1);

    cluster.stopDatanode("dn3");
    awaitDead("dn3");
    cluster.awaitSettled();
    files.assertCopies(3);

    cluster.startDatanode("dn3");
    cluster.awaitSettled();
    files.assertCopies(3);
    files.assertIntact();
  }

  @Test
  void aRestartOfANodeCostsNoCopy() throws IOException {
    start(4);
    files.small(40);
    cluster.awaitSettled();

    cluster.stopDatanode("dn3");
    assertThat(cluster.reportOf("dn3").getLiveness()).isEqualTo(Liveness.STALE);
    cluster.startDatanode("dn3");
    cluster.awaitSettled();

    assertThat(gauge("copies.done")).isZero();
    files.assertCopies(3);
  }

  @Test
  void aNodeThatReturnsBlankIsRepairedAtOnce() throws IOException {
    start(3);
    files.small(40);

    cluster.wipe("dn3");
    cluster.startDatanode("dn3");
    ClusterReport report = cluster.awaitSettled();

    assertThat(report.getDatanodesList())
        .filteredOn(node -> node.getAddress().getName().equals("dn3"))
        .extracting(node -> node.getLiveness() + " " + node.getBlocks())
        .containsExactly("LIVE 40", "DEAD 0");
  }

  @Test
  void aNodeThatRanWithoutItsDiskTakesItsPlaceBack() throws IOException {
    start(3);
    files.small(10);
    cluster.stopDatanode("dn3");
    Files.move(cluster.dataDir("dn3"), cluster.dataDir("unmounted"));
    cluster.startDatanode("dn3");
    cluster.awaitSettled();

    cluster.wipe("dn3");
    Files.move(cluster.dataDir("unmounted"), cluster.dataDir("dn3"));
    cluster.startDatanode("dn3");

    assertThat(cluster.awaitSettled().getDatanodesList())
        .filteredOn(node -> node.getAddress().getName().equals("dn3"))
        .extracting(node -> node.getLiveness() + " " + node.getBlocks())
        .containsExactly("LIVE 10", "DEAD 0");
  }

  @Test
  void aBlockWhoseOnlyHolderIsDeadIsMissingUntilItReturns() throws IOException {
    start(2, 1, QUICK_DEATH);
    files.write("/only", 10, CreateOptions.DEFAULT.withReplication(1));
    String holder = files.blocks().get(0).getReplicas(0).getNode().getName();

    cluster.stopDatanode(holder);
    cluster.awaitReport("missing", report -> report.getMissingBlocks() == 1);
    assertThat(files.blocks()).allMatch(CheckedBlock::getMissing);
    cluster.startDatanode(holder);

    assertThat(cluster.awaitSettled().getMissingBlocks()).isZero();
    files.assertIntact();
  }

  @Test
  void aChangeOfReplicationIsFollowedBothWays() throws IOException {
    start(5, 2, Map.of());
    files.write("/f", 300_000, CreateOptions.DEFAULT.withBlockSize(16 << 10));

    for (int copies : new int[] {5, 2}) {
      cluster.client().setReplication(EbbPath.of("/f"), copies);
      cluster.awaitSettled();
      files.assertCopies(copies);
    }

    assertThat(files.blocks()).noneMatch(CheckedBlock::getMisReplicated);
    files.assertIntact();
  }

  @Test
  void deletingFilesFreesTheirReplicasOnANodeThatWasDownToo() throws IOException {
    start(3);
    files.small(30).large(1);
    cluster.stopDatanode("dn1");

    cluster.client().delete(EbbPath.of("/small"), true);
    cluster.client().delete(EbbPath.of("/large"), true);
    cluster.awaitSettled();
    cluster.startDatanode("dn1");

    cluster.awaitReport("all freed", report -> report.getCapacity().getUsedBytes() == 0);
  }

  @Test
  void safeModeHoldsBackWritesAndCopiesAcrossARestartButNotReadsOrAdminCommands()
      throws IOException {
    start(4);
    files.small(20);
    cluster.admin().safeMode(Action.ENTER);
    cluster.stopNamenode();
    cluster.startNamenode();

    cluster.exclude("dn1");
    awaitBlocked("dn1", Blocked.Reason.SAFE_MODE);
    files.assertIntact();
    assertThatThrownBy(() -> files.small(1)).hasMessageContaining("-safemode leave");
    assertThat(gauge("copies.done")).isZero();

    assertThat(cluster.admin().safeMode(Action.LEAVE).getOn()).isFalse();
    awaitDecommissioned("dn1");
  }

  @Test
  void safeModeAtStartWaitsForTheNodesThatWereLive() throws IOException {
    start(3, 1, Map.of(Settings.SAFE_MODE_GRACE.key(), "10m"));
    files.small(10);
    cluster.stopNamenode();
    cluster.stopDatanode("dn2");

    cluster.startNamenode();
    assertThat(cluster.admin().safeMode(Action.GET).getOn()).isTrue();
    cluster.startDatanode("dn2");

    assertThat(cluster.awaitSettled().getSafeMode().getOn()).isFalse();
    assertThat(gauge("copies.done")).isZero();
  }
}
