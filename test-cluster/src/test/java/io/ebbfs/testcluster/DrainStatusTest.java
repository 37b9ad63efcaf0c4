package io.ebbfs.testcluster;

import static io.ebbfs.proto.AdminState.IN_MAINTENANCE;
import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.Blocked.Reason.NO_SPACE;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.ChangePoolRequest;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.PastDrain;
import io.ebbfs.proto.StartDrainRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What status and history tell of a drain that could not simply run. */
class DrainStatusTest extends ClusterTest {
  private static final int BYTES = 1000;

  private void startWithOneFile(int bytes) throws IOException {
    start(1, 1, Map.of(Settings.REPLICATION.key(), "1"));
    files.write("/f", bytes, CreateOptions.DEFAULT);
  }

  private void forceDrain(String node) throws IOException {
    cluster
        .admin()
        .startDrain(StartDrainRequest.newBuilder().addTargets(node).setForce(true).build());
  }

  @Test
  void theRemedyNamesAPendingPoolAndANodeInMaintenance() throws IOException {
    startWithOneFile(BYTES);
    cluster.addDatanode(
        "/r1", Map.of(Settings.POOL.key(), "new", Settings.POOL_PENDING.key(), "true"));
    cluster.addDatanode("/r1", Map.of());
    cluster.admin().startMaintenance(List.of("dn3"), Duration.ofHours(1));
    awaitDrain("dn3", status -> status.getState() == IN_MAINTENANCE);
    forceDrain("dn1");

    assertThat(awaitBlocked("dn1", NOT_ENOUGH_NODES).getRemedy())
        .startsWith("Run 'ebb pool activate new', or wait for the maintenance of dn3 to end");

    cluster
        .admin()
        .changePool(ChangePoolRequest.newBuilder().setName("new").setActivate(true).build());
    awaitDecommissioned("dn1");
  }

  @Test
  void theRemedyNamesTheFillThatNoMovePasses() throws IOException {
    startWithOneFile(19 << 20);
    cluster.addDatanode("/r1", Map.of(Settings.DISK_CAPACITY.key(), "20m"));
    forceDrain("dn1");

    assertThat(awaitBlocked("dn1", NO_SPACE).getRemedy())
        .contains("past 90%", Settings.MOVE_MAX_FILL.key());

    cluster.configure(Map.of(Settings.MOVE_MAX_FILL.key(), "1"));
    cluster.admin().reconfigure(false);
    awaitDecommissioned("dn1");
  }

  @Test
  void aNodeThatIsDrainedBeforeItHasReportedHasItsTotals() throws IOException {
    startWithOneFile(BYTES);
    cluster.addDatanode("/r1", Map.of());
    cluster.stopDatanode("dn1");
    restartNamenode();
    forceDrain("dn1");
    cluster.startDatanode("dn1");

    DrainStatus done = awaitDecommissioned("dn1");

    assertThat(List.of(done.getBlocksTotal(), done.getBytesTotal())).containsExactly(1L, 1000L);
    PastDrain past = cluster.admin().drainHistory(List.of()).getDrains(0);
    assertThat(List.of(past.getBlocksTotal(), past.getBytesTotal())).containsExactly(1L, 1000L);
  }
}
