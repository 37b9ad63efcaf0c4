package io.ebbfs.testcluster;

import static io.ebbfs.proto.AdminState.IN_MAINTENANCE;
import static io.ebbfs.proto.AdminState.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.JudgeRequest.Question;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.PastDrain.Ending;
import io.ebbfs.proto.Removal;
import io.ebbfs.proto.SafeModeRequest;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.Verdict;
import io.ebbfs.proto.Verdict.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NodeCommandsTest extends ClusterTest {
  private Verdict judge(Question question, String... targets) throws IOException {
    return cluster.admin().judge(question, List.of(targets));
  }

  private Removal remove(String target, boolean force) throws IOException {
    return cluster.admin().removeNodes(List.of(target), force);
  }

  private void drain(String target, boolean force) throws IOException {
    cluster
        .admin()
        .startDrain(StartDrainRequest.newBuilder().addTargets(target).setForce(force).build());
  }

  private void awaitMaintenance(String node) {
    awaitDrain(node, status -> status.getState() == IN_MAINTENANCE);
  }

  @Test
  void aNodeIsRemovedOnceThatIsSafeAndThenShutsDown() throws IOException {
    start(4);
    files.small(20);
    cluster.awaitSettled();
    assertThat(judge(Question.OK_TO_STOP, "dn1").getAnswer()).isEqualTo(Answer.YES);
    assertThat(judge(Question.OK_TO_STOP, "dn{1...3}").getAnswer()).isEqualTo(Answer.NO);
    Verdict early = judge(Question.SAFE_TO_REMOVE, "dn1");
    assertThat(early.getAnswer()).isEqualTo(Answer.NO);
    assertThat(early.getFilesList()).isNotEmpty().allMatch(file -> file.startsWith("/small/"));
    assertThatThrownBy(() -> remove("dn1", false)).hasMessageContaining("drain it first");

    drain("dn1", false);
    awaitDecommissioned("dn1");
    assertThat(judge(Question.SAFE_TO_REMOVE, "dn1").getAnswer()).isEqualTo(Answer.YES);
    assertThat(remove("dn1", false).getLostBlocks()).isZero();

    await().until(() -> cluster.datanode("dn1").ended().isDone());
    assertThat(remove("dn1", false).getOutcome().getWarnings(0)).contains("already removed");
    assertThat(cluster.admin().report().getDatanodesList()).hasSize(3);
    assertThat(cluster.admin().drains(List.of()).getDrainsList()).isEmpty();
    assertThat(cluster.admin().drains(List.of("dn1")).getWarnings(0)).startsWith("dn1 is removed");
    assertThat(cluster.admin().drainHistory(List.of("dn1")).getDrainsList()).hasSize(1);
    files.assertIntact();
  }

  @Test
  void aNodeThatWasGivenUpCanStillBeEvacuatedWhenItTurnsUp() throws IOException {
    start(1);
    files.write("/only", 1000, CreateOptions.DEFAULT.withReplication(1));
    cluster.addDatanode("/r1", Map.of());
    assertThatThrownBy(() -> remove("dn1", true)).hasMessageContainingAll("still running", "/only");
    cluster.stopDatanode("dn1");
    drain("dn1", false);

    Removal removal = remove("dn1", true);
    restartNamenode();

    assertThat(removal.getLostFilesList()).containsExactly("/only");
    assertThat(cluster.admin().drainHistory(List.of()).getDrains(0).getEnding())
        .isEqualTo(Ending.GIVEN_UP);
    assertThat(gauge("drains.completed")).isZero();
    assertThat(judge(Question.SAFE_TO_REMOVE, "dn1").getAnswer()).isNotEqualTo(Answer.YES);
    assertThat(judge(Question.SAFE_TO_REMOVE, "dn1").getReasons(0))
        .contains("drain it or bring it back");
    assertThatThrownBy(() -> drain("dn1", false)).hasMessageContaining("--force");

    drain("dn1", true);
    cluster.startDatanode("dn1");
    awaitDecommissioned("dn1");
    cluster.wipe("dn1");
    files.assertIntact();
  }

  @Test
  void aNodeIsOffForItsWindowWithNoCopyingAndIsRepairedAroundAfterIt() throws IOException {
    start(
        4,
        1,
        Map.of(
            Settings.DEAD_AFTER.key(),
            "2s",
            Settings.STALE_AFTER.key(),
            "1s",
            Settings.HEARTBEAT_INTERVAL.key(),
            "100ms"));
    files.small(30);
    cluster.awaitSettled();
    cluster.admin().startMaintenance(List.of("dn1"), Duration.ofHours(1));
    awaitMaintenance("dn1");
    long ends = drainOf("dn1").getMaintenanceEndsMillis();

    cluster.stopDatanode("dn1");
    await().until(() -> cluster.reportOf("dn1").getLiveness() == Liveness.DEAD);
    restartNamenode();
    cluster.awaitSettled();
    assertThat(gauge("copies.done")).isZero();
    assertThat(drainOf("dn1").getMaintenanceEndsMillis()).isEqualTo(ends);

    // This leaves the repair to the next namenode, however long the stop takes.
    cluster.admin().safeMode(SafeModeRequest.Action.ENTER);
    cluster.admin().startMaintenance(List.of("dn1"), Duration.ofMillis(300));
    restartNamenode();
    cluster.admin().safeMode(SafeModeRequest.Action.LEAVE);
    await().until(() -> stateOf("dn1") == NORMAL);
    cluster.awaitSettled();

    assertThat(gauge("copies.done")).isPositive();
    files.assertCopies(3);
  }

  @Test
  void aJsonHostsFileAsksForMaintenanceAndEndsIt() throws IOException {
    start(3);
    files.small(5);
    cluster.configure(Map.of(Settings.HOSTS.key(), "hosts.json"));
    Path json = cluster.confDir().resolve("hosts.json");
    String entry =
        "[{\"hostName\": \"dn1\", \"adminState\": \"IN_MAINTENANCE\","
            + " \"maintenanceExpireTimeInMS\": %d}]";
    Instant ends = Instant.now().plus(Duration.ofHours(1));

    Files.writeString(json, entry.formatted(ends.getEpochSecond()));
    assertThat(cluster.admin().refreshNodes(false, false).getWarningsList())
        .singleElement()
        .asString()
        .contains("line 1", "looks like seconds");
    Files.writeString(json, entry.formatted(ends.toEpochMilli()));
    assertThat(cluster.admin().drains(List.of()).getWarningsList())
        .singleElement()
        .asString()
        .contains("differ");
    cluster.admin().refreshNodes(false, false);
    awaitMaintenance("dn1");
    assertThat(drainOf("dn1").getMaintenanceEndsMillis()).isEqualTo(ends.toEpochMilli());

    Files.writeString(json, "[]");
    cluster.admin().refreshNodes(false, false);
    assertThat(stateOf("dn1")).isEqualTo(NORMAL);
  }
}
