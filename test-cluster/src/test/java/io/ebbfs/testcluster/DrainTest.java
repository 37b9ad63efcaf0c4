package io.ebbfs.testcluster;

import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.decommission.DecommissionManager;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.ReconfigureResponse;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class DrainTest extends ClusterTest {
  /** Five copies in three seconds, so that a drain is still under way when a test acts. */
  private static final Map<String, String> SLOW = Map.of(Settings.WORK_MULTIPLIER.key(), "1");

  private static final CreateOptions ONE_COPY = CreateOptions.DEFAULT.withReplication(1);

  @Test
  void everyByteSurvivesWipingTheDrainedNodeAndLosingTwoMore() throws IOException {
    start(5);
    files.small(150).large(3);
    cluster.awaitSettled();
    long held = cluster.reportOf("dn2").getBlocks();

    cluster.exclude("dn2");
    DrainStatus drain = awaitDecommissioned("dn2");
    cluster.wipe("dn2");
    cluster.stopDatanode("dn1");
    cluster.stopDatanode("dn4");

    files.assertIntact();
    assertThat(drain.getBlocksTotal()).isEqualTo(held).isPositive();
    assertThat(drain.getBlocksLeft()).isZero();
    assertThat(gauge("copies.done")).as("no block is copied twice").isEqualTo(held);
  }

  @Test
  void severalNodesLeaveAtOnceAndEveryBlockStaysOnTwoRacks() throws IOException {
    start(6, 2, Map.of());
    files.small(100).large(1);

    cluster.exclude("dn1", "dn3");
    awaitDecommissioned("dn1");
    awaitDecommissioned("dn3");

    files.assertCopies(3);
    assertThat(files.blocks())
        .allSatisfy(
            block ->
                assertThat(block.getReplicasList())
                    .anyMatch(replica -> replica.getNode().getName().equals("dn5")));
  }

  @Test
  void cancellingWithdrawsQueuedCopiesAndEndsAtExactlyTheReplication() throws IOException {
    start(5, 1, SLOW);
    files.small(100);
    cluster.exclude("dn2");
    awaitDrain("dn2", drain -> drain.getBlocksLeft() < drain.getBlocksTotal());

    assertThat(cluster.exclude().getChangesList())
        .singleElement()
        .asString()
        .contains("dn2", "NORMAL");
    ClusterReport report = cluster.awaitSettled();

    assertThat(stateOf("dn2")).isEqualTo(NORMAL);
    assertThat(report.getNeededReplications()).isZero();
    assertThat(gauge("copies.done")).isLessThan(30);
    files.assertCopies(3);
    files.assertIntact();
  }

  @Test
  void recommissioningAFinishedNodeTrimsTheSurplus() throws IOException {
    start(4);
    // Blocks of like size, so that chance cannot leave a node short before any is trimmed.
    files.small(120);
    cluster.exclude("dn2");
    awaitDecommissioned("dn2");

    cluster.exclude();
    ClusterReport report = cluster.awaitSettled();

    files.assertCopies(3);
    files.assertIntact();
    long share = report.getCapacity().getUsedBytes() / 4;
    assertThat(report.getDatanodesList())
        .as("the trims are spread over the nodes")
        .allMatch(node -> node.getCapacity().getUsedBytes() > share / 2);
  }

  @Test
  void oneRefreshReturnsANodeAndDrainsAnotherWhoseCopiesAreAlreadyElsewhere() throws IOException {
    start(4);
    files.small(40);
    cluster.exclude("dn1");
    awaitDecommissioned("dn1");

    cluster.exclude("dn2");

    awaitDecommissioned("dn2");
    cluster.awaitSettled();
    cluster.wipe("dn2");
    files.assertCopies(3);
    files.assertIntact();
  }

  @Test
  void aRestartResumesADrainWithoutReadingTheExcludeFile() throws IOException {
    start(5, 1, SLOW);
    files.small(100);
    cluster.exclude("dn2");
    DrainStatus before = awaitDrain("dn2", drain -> drain.getBlocksLeft() < drain.getBlocksTotal());

    cluster.stopNamenode();
    Files.writeString(cluster.excludeFile(), "dn3\n");
    cluster.configure(Map.of(Settings.WORK_MULTIPLIER.key(), ""));
    cluster.startNamenode();

    assertThat(awaitDecommissioned("dn2").getStartedMillis()).isEqualTo(before.getStartedMillis());
    assertThat(stateOf("dn3")).isEqualTo(NORMAL);
    assertThat(cluster.admin().report().getWarningsList())
        .singleElement()
        .asString()
        .contains("differ");
    files.assertCopies(3);
  }

  @Test
  void aCeilingIsLiftedWithoutARestart() throws IOException {
    start(5, 1, SLOW);
    files.small(300);
    cluster.exclude("dn2");

    cluster.configure(Map.of(Settings.WORK_MULTIPLIER.key(), "", Settings.DEAD_AFTER.key(), "5m"));
    ReconfigureResponse outcome = cluster.admin().reconfigure(false);

    assertThat(outcome.getChangesList())
        .extracting(change -> change.getKey() + " " + change.getApplied())
        .containsExactlyInAnyOrder(
            Settings.WORK_MULTIPLIER.key() + " true", Settings.DEAD_AFTER.key() + " false");
    // Under the ceiling this would take longer than the wait allows.
    awaitDecommissioned("dn2");
  }

  @Test
  void blocksThatAreJoinedDuringADrainLeaveWithTheirNewFilesReplication() throws IOException {
    start(1, 1, SLOW);
    List<String> parts = IntStream.range(0, 40).mapToObj(i -> "/parts/" + i).toList();
    for (String part : parts) {
      files.write(part, 1000, ONE_COPY);
    }
    for (int i = 0; i < 3; i++) {
      cluster.addDatanode("/r1", Map.of());
    }
    files.write("/joined", 0, CreateOptions.DEFAULT.withReplication(3));
    cluster.exclude("dn1");
    awaitDrain("dn1", drain -> drain.getBlocksLeft() < drain.getBlocksTotal());

    files.concat("/joined", parts);
    assertThat(stateOf("dn1")).isEqualTo(DECOMMISSION_INPROGRESS);
    cluster.configure(Map.of(Settings.WORK_MULTIPLIER.key(), ""));
    cluster.admin().reconfigure(false);
    awaitDecommissioned("dn1");

    files.assertCopies(3);
    cluster.wipe("dn1");
    cluster.stopDatanode("dn2");
    cluster.stopDatanode("dn3");
    files.assertIntact();
  }

  @Test
  void aDrainThatWouldLeaveTooFewNodesIsRefusedWithTheArithmetic() throws IOException {
    start(4);
    files.small(20);
    cluster.awaitSettled();

    assertThatThrownBy(() -> cluster.exclude("dn1", "dn2"))
        .hasMessageContainingAll(
            "calls for 3 datanodes",
            "only 2 datanodes would remain (4 in service, less 2 leaving)",
            "/small/",
            "-force");

    assertThat(cluster.admin().drains(List.of()).getDrainsList()).isEmpty();
  }

  @Test
  void aNewDrainIsJudgedTogetherWithThoseUnderWay() throws IOException {
    start(4, 1, SLOW);
    files.small(100);
    cluster.exclude("dn1");

    assertThatThrownBy(() -> cluster.exclude("dn1", "dn2"))
        .hasMessageContaining("only 2 datanodes");

    assertThat(stateOf("dn1")).isEqualTo(DECOMMISSION_INPROGRESS);
    assertThat(stateOf("dn2")).isEqualTo(NORMAL);
  }

  @Test
  void aDrainOntoTooLittleSpaceIsRefusedAndOnceForcedWaitsForRoom() throws IOException {
    start(3);
    files.large(2);
    cluster.addDatanode("/r1", Map.of(Settings.DISK_CAPACITY.key(), "1m"));

    assertThatThrownBy(() -> cluster.exclude("dn1"))
        .hasMessageContainingAll("10.0 MiB must move", "only 921.6 KiB", "ebb.move.max-disk-fill");
    forceExclude("dn1");
    awaitBlocked("dn1", Blocked.Reason.NO_SPACE);
    cluster.addDatanode("/r1", Map.of());

    awaitDecommissioned("dn1");
    files.assertCopies(3);
  }

  @Test
  void aForcedDrainSaysWhatHoldsItUpOnceAndGoesOnWhenANodeArrives() throws IOException {
    List<String> log = new CopyOnWriteArrayList<>();
    AppenderBase<ILoggingEvent> listener =
        new AppenderBase<>() {
          @Override
          protected void append(ILoggingEvent line) {
            log.add(line.getFormattedMessage());
          }
        };
    Logger logger = (Logger) LoggerFactory.getLogger(DecommissionManager.class);
    listener.start();
    logger.addAppender(listener);
    try {
      start(3);
      files.write("/held\nup", 100, CreateOptions.DEFAULT);
      cluster.awaitSettled();
      forceExclude("dn1", "dn2");

      Blocked blocked = awaitBlocked("dn1", Blocked.Reason.NOT_ENOUGH_NODES);
      await().until(() -> log.size() == 2);
      cluster.addDatanode("/r1", Map.of());
      cluster.addDatanode("/r1", Map.of());
      awaitDecommissioned("dn1");

      assertThat(blocked.getFilesList()).containsExactly("/held\nup");
      assertThat(blocked.getRemedy()).contains("Add a datanode");
      assertThat(log)
          .filteredOn(line -> line.startsWith("The drain of dn1 is held up"))
          .singleElement()
          .asString()
          .contains("blk_1 of /held", "3 required, 1 staying, 2 leaving")
          .doesNotContain("\n");
    } finally {
      logger.detachAppender(listener);
    }
  }

  @Test
  void aReplicationAboveTheClustersSizeHoldsNoDrainUp() throws IOException {
    start(4);
    files.write("/wide", 1000, CreateOptions.DEFAULT.withReplication(10));

    cluster.exclude("dn1");

    awaitDecommissioned("dn1");
    files.assertCopies(3);
  }

  @Test
  void aNodeThatIsDownIsNotDecommissionedWhileItHasTheOnlyCopy() throws IOException {
    start(3);
    files.write("/only", 1000, ONE_COPY);
    String holder = files.blocks().get(0).getReplicas(0).getNode().getName();
    cluster.stopDatanode(holder);

    cluster.exclude(holder);
    assertThat(awaitBlocked(holder, Blocked.Reason.NO_READABLE_COPY).getFilesList())
        .containsExactly("/only");
    // A restarted namenode does not even know what the node held.
    cluster.stopNamenode();
    cluster.configure(Map.of(Settings.SAFE_MODE_GRACE.key(), "500ms"));
    cluster.startNamenode();
    assertThat(awaitBlocked(holder, Blocked.Reason.NO_READABLE_COPY).getFilesList())
        .containsExactly("/only");
    cluster.startDatanode(holder);

    awaitDecommissioned(holder);
    cluster.wipe(holder);
    files.assertIntact();
  }

  @Test
  void aNodeIsNotDecommissionedWhileItsFailedDiskMayHaveTheOnlyCopies() throws IOException {
    start(0);
    cluster.addDatanode("/r1", Map.of(Settings.DATA_DIRS.key(), "../one,../two"));
    for (int i = 0; i < 20; i++) {
      files.write("/f" + i, 1000, ONE_COPY);
    }
    cluster.addDatanode("/r1", Map.of());
    Files.move(dir.resolve("one"), dir.resolve("unmounted"));
    cluster.awaitReport("missing blocks", report -> report.getMissingBlocks() > 0);

    cluster.exclude("dn1");
    awaitBlocked("dn1", Blocked.Reason.NO_READABLE_COPY);
    cluster.stopNamenode();
    cluster.startNamenode();
    awaitBlocked("dn1", Blocked.Reason.NO_READABLE_COPY);
    cluster.stopDatanode("dn1");
    Files.move(dir.resolve("unmounted"), dir.resolve("one"));
    cluster.startDatanode("dn1");

    awaitDecommissioned("dn1");
    cluster.stopDatanode("dn1");
    files.assertIntact();
  }

  @Test
  void aBlankSuccessorDoesNotHideTheUnfinishedDrainOfItsName() throws IOException {
    start(1);
    files.write("/only", 1000, ONE_COPY);
    forceExclude("dn1");

    cluster.wipe("dn1");
    cluster.startDatanode("dn1");
    awaitDecommissioned("dn1");

    assertThat(cluster.admin().drains(List.of("dn1")).getDrainsList())
        .extracting(DrainStatus::getState)
        .containsExactly(DECOMMISSIONED, DECOMMISSION_INPROGRESS);
  }

  @Test
  void theFlushedBytesOfAnOpenFileLeaveWithTheRestAndItsWriterGoesOn() throws IOException {
    start(2);
    EbbPath path = EbbPath.of("/log");
    try (EbbOutputStream out = cluster.client().create(path, ONE_COPY)) {
      out.write(new byte[] {1, 2, 3});
      out.hflush();
      String holder = files.blocks().get(0).getReplicas(0).getNode().getName();

      cluster.exclude(holder);
      awaitDecommissioned(holder);
      cluster.wipe(holder);
      out.write(new byte[] {4, 5});
    }

    try (InputStream in = cluster.client().open(path)) {
      assertThat(in.readAllBytes()).containsExactly(1, 2, 3, 4, 5);
    }
  }

  @Test
  void aWipedNodeStaysDecommissionedAndReturnsAsANewNode() throws IOException {
    start(4);
    files.small(20);
    cluster.exclude("dn2");
    awaitDecommissioned("dn2");
    cluster.wipe("dn2");

    assertThat(cluster.exclude().getChangesList())
        .singleElement()
        .asString()
        .contains("stays DECOMMISSIONED");
    assertThat(stateOf("dn2")).isEqualTo(DECOMMISSIONED);
    cluster.startDatanode("dn2");

    assertThat(stateOf("dn2")).isEqualTo(NORMAL);
    assertThat(cluster.reportOf("dn2").getBlocks()).isZero();
    assertThat(cluster.admin().drains(List.of("dn2")).getNotDrainingList()).containsExactly("dn2");
  }
}
