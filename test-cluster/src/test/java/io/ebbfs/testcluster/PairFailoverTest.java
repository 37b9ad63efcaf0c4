package io.ebbfs.testcluster;

import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.IN_MAINTENANCE;
import static io.ebbfs.proto.AdminState.NORMAL;
import static io.ebbfs.testcluster.MiniPair.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.codahale.metrics.Counter;
import com.sun.net.httpserver.HttpServer;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.BalanceRequest;
import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.RoleStatus.Role;
import io.ebbfs.proto.SafeModeRequest;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.testcluster.MiniPair.Member;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Failovers of one pair. Each test leaves every node in service, and no file behind. */
@Timeout(120)
class PairFailoverTest {
  private static final int DATANODES = 5;
  private static final List<String> posts = new CopyOnWriteArrayList<>();
  private static HttpServer receiver;
  private static MiniJournal journal;
  private static MiniPair pair;

  private final MiniCluster cluster = pair.cluster;
  private final EbbClient client = cluster.client();
  private final EbbAdmin admin = cluster.admin();
  private final StoredFiles files = new StoredFiles(cluster);

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/",
        exchange -> {
          posts.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    receiver.start();
    journal = MiniJournal.start(dir);
    String webhook = "http://127.0.0.1:" + receiver.getAddress().getPort();
    pair = new MiniPair(dir, journal, Map.of(Settings.WEBHOOKS.key(), webhook));
    pair.begin();
    for (int i = 0; i < DATANODES; i++) {
      pair.cluster.addDatanode("/r1", Map.of());
    }
  }

  @AfterAll
  static void stop() throws IOException {
    pair.close();
    journal.close();
    receiver.stop(0);
  }

  @AfterEach
  void tidyUp() throws IOException {
    for (Member namenode : List.of(pair.nn1, pair.nn2)) {
      namenode.log.open();
      Files.writeString(namenode.excludeFile, "");
      assertThat(namenode.daemon.ended()).isNotDone();
      assertThat(namenode.gauge("audit.findings")).isZero();
    }
    admin.refreshNodes(true, false);
    admin.setLimit(0, List.of());
    for (DatanodeReport node : admin.report().getDatanodesList()) {
      if (node.getAdminState() != NORMAL) {
        admin.controlDrain(Action.CANCEL, List.of(node.getAddress().getName()));
      }
    }
    for (String tree : List.of("/small", "/traffic", "/t")) {
      if (client.find(EbbPath.of(tree)).isPresent()) {
        client.delete(EbbPath.of(tree), true);
      }
    }
    cluster.awaitSettled();
  }

  private AdminState stateOf(String node) throws IOException {
    return cluster.reportOf(node).getAdminState();
  }

  private DrainStatus drainOf(String node) throws IOException {
    return admin.drains(List.of(node)).getDrains(0);
  }

  private void drain(String node, long limit) throws IOException {
    admin.startDrain(StartDrainRequest.newBuilder().addTargets(node).setLimit(limit).build());
  }

  private static long copiesOrdered() {
    return pair.nn1.gauge("copies.done") + pair.nn2.gauge("copies.done");
  }

  private static void awaitStandby(Member deposed) {
    until("it has stepped down", () -> deposed.status().getRole() == Role.STANDBY);
  }

  private static void assertTurnedAway(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            EbbException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.STANDBY));
  }

  @Test
  void writersAndReadersSeeNoErrorAcrossAHandoverAndAFencing() throws Exception {
    EbbPath appended = EbbPath.of("/t/appended");
    client.mkdirs(EbbPath.of("/t"));
    try (Traffic traffic = new Traffic(cluster.config())) {
      try (EbbOutputStream out = client.create(appended)) {
        out.write('a');
        out.hsync();
        traffic.awaitCalls(5);
        pair.failOver();
        out.write('b');
      }
      try (EbbOutputStream out = client.append(appended)) {
        out.write('c');
        traffic.awaitCalls(5);
        Member deposed = pair.active();
        deposed.other().takeOver();
        out.hsync();
        awaitStandby(deposed);
      }
      traffic.awaitCalls(5);
      traffic.assertNoCallFailedAndNothingIsLost();
    }
    try (InputStream in = client.open(appended)) {
      assertThat(in.readAllBytes()).asString().isEqualTo("abc");
    }
  }

  @Test
  void aCallThatTheOldActiveMadeDurableButNeverAnsweredHasOneEffect() throws Exception {
    client.mkdirs(EbbPath.of("/t/before"));
    Member old = pair.active();
    old.log.shutAfter("renamed-once");
    FutureTask<Boolean> rename =
        new FutureTask<>(
            () -> {
              client.rename(EbbPath.of("/t/before"), EbbPath.of("/t/renamed-once"), false);
              return true;
            });
    new Thread(rename).start();
    until("the rename is in the log", old.log::isShut);

    old.other().takeOver();

    assertThat(rename.get()).as("a second rename would have found no source").isTrue();
    assertThat(client.find(EbbPath.of("/t/renamed-once"))).isPresent();
    old.log.open();
    awaitStandby(old);
  }

  @Test
  void aDeposedActiveThatDoesNotKnowItAnswersNoReadOrWrite() throws IOException {
    EbbPath path = EbbPath.of("/t/gone");
    client.mkdirs(path);
    Member old = pair.active();
    try (EbbClient stale = EbbClient.connect(old.onlyThis());
        EbbAdmin staleAdmin = EbbAdmin.connect(old.onlyThis())) {
      // Behind a renewal of its lease, so that no append is under way to meet the fence.
      old.log.shutAfter("");
      until("its log is shut", old.log::isShut);
      old.other().takeOver();

      assertThat(old.status().getRole()).isEqualTo(Role.ACTIVE);
      assertTurnedAway(() -> stale.status(path));
      assertTurnedAway(() -> stale.mkdir(EbbPath.of("/t/lost")));
      assertTurnedAway(staleAdmin::report);
      client.delete(path, false);

      old.log.open();
      awaitStandby(old);
      assertTurnedAway(() -> stale.status(path));
      assertThat(old.status().getLastChange()).contains("could not write the log");
    }
    assertThat(pair.failOver()).isEqualTo(old);
    assertThat(client.find(path)).isEmpty();
    assertThat(client.find(EbbPath.of("/t/lost"))).isEmpty();
  }

  @Test
  void aDrainGoesOnWithoutCopyingABlockTwiceAndItsEndIsToldOnce() throws IOException {
    files.small(80);
    cluster.awaitSettled();
    long held = cluster.reportOf("dn2").getBlocks();
    long copiesBefore = copiesOrdered();
    long completedBefore = pair.active().gauge("drains.completed");
    drain("dn2", 100_000);
    until("some are copied", () -> copiesOrdered() >= copiesBefore + 3);
    admin.controlDrain(Action.PAUSE, List.of("dn2"));
    cluster.awaitReport("no copy in flight", report -> report.getPendingReplications() == 0);
    long left = drainOf("dn2").getBlocksLeft();
    long copiesOfStandby = pair.standby().gauge("copies.done");

    Member next = pair.failOver();

    assertThat(drainOf("dn2").getPaused()).isTrue();
    assertThat(drainOf("dn2").getLimit()).isEqualTo(100_000);
    Counter delivered = next.daemon.metrics().counter("webhooks.delivered");
    long deliveredBefore = delivered.getCount();
    admin.setLimit(0, List.of("dn2"));
    admin.controlDrain(Action.RESUME, List.of("dn2"));
    until("it is drained", () -> stateOf("dn2") == DECOMMISSIONED);
    assertThat(left).isStrictlyBetween(0L, held);
    assertThat(next.gauge("copies.done") - copiesOfStandby).isBetween(1L, left);
    files.assertCopies(3);

    until("the webhook has heard", () -> postsOn("dn2") > 0);
    until("the namenode has its answer", () -> delivered.getCount() > deliveredBefore);
    pair.failOver();
    admin.controlDrain(Action.CANCEL, List.of("dn2"));
    drain("dn5", 0);
    until("the webhook has heard of a later drain", () -> postsOn("dn5") > 0);
    assertThat(postsOn("dn2")).isOne();
    assertThat(pair.active().gauge("drains.completed")).isEqualTo(completedBefore + 2);
    assertThat(admin.eventsAfter(0).getEventsList())
        .filteredOn(event -> event.getKind() == Event.Kind.DRAIN_COMPLETED)
        .filteredOn(event -> event.getTarget().equals("dn2"))
        .hasSize(1);
  }

  private static long postsOn(String node) {
    return posts.stream().filter(post -> post.contains("\"target\":\"" + node + "\"")).count();
  }

  @Test
  void trimsThatAreUnderWayAtATakeoverLeaveEveryBlockItsCopy() throws IOException {
    int blocks = 60;
    files.write("/t/file", blocks * 4096, CreateOptions.DEFAULT.withBlockSize(4096));
    cluster.awaitSettled();
    Member old = pair.active();

    client.setReplication(EbbPath.of("/t/file"), 1);
    old.other().takeOver();
    awaitStandby(old);

    cluster.awaitSettled();
    files.assertCopies(1);
    files.assertIntact();
  }

  @Test
  void whatOperatorsHaveAskedForCarriesOver() throws IOException {
    files.small(10);
    EbbPath small = EbbPath.of("/small");
    Policy.Share share = Policy.Share.newBuilder().setPool("default").setWeight(1).build();
    admin.setPolicy(small, Policy.newBuilder().addShares(share).build());
    admin.startMaintenance(List.of("dn3"), Duration.ofHours(1));
    until("it may stop", () -> stateOf("dn3") == IN_MAINTENANCE);
    cluster.stopDatanode("dn3");
    admin.setLimit(12_345, List.of());
    // Safe mode keeps the balancer from finding at once that it has nothing to do.
    admin.safeMode(SafeModeRequest.Action.ENTER);
    admin.balance(
        BalanceRequest.newBuilder().setAction(BalanceRequest.Action.START).setThreshold(7).build());
    var policy = admin.policy(small);
    long copiesBefore = copiesOrdered();

    pair.failOver();

    assertThat(admin.balance(BalanceRequest.getDefaultInstance()))
        .returns(true, status -> status.getRunning())
        .returns(7.0, status -> status.getThreshold());
    assertThat(admin.safeMode(SafeModeRequest.Action.GET).getHeld()).isTrue();
    admin.balance(BalanceRequest.newBuilder().setAction(BalanceRequest.Action.STOP).build());
    admin.safeMode(SafeModeRequest.Action.LEAVE);
    assertThat(admin.policy(small)).isEqualTo(policy);
    assertThat(admin.drains(List.of()).getClusterLimit()).isEqualTo(12_345);
    assertThat(stateOf("dn3")).isEqualTo(IN_MAINTENANCE);
    cluster.awaitSettled();
    assertThat(copiesOrdered()).as("maintenance still holds off repair").isEqualTo(copiesBefore);
    cluster.startDatanode("dn3");
  }

  @Test
  void anOutOfDateExcludeFileOnTheOtherNamenodeCancelsNothingUnlessForced() throws IOException {
    Files.writeString(pair.active().excludeFile, "dn4\n");
    admin.refreshNodes(false, false);

    pair.failOver();

    assertThat(stateOf("dn4")).isIn(DECOMMISSION_INPROGRESS, DECOMMISSIONED);
    assertThat(admin.refreshNodes(false, false).getWarningsList())
        .anyMatch(warning -> warning.contains("dn4 stays in force"));
    until("it is drained", () -> stateOf("dn4") == DECOMMISSIONED);
    admin.refreshNodes(true, false);
    assertThat(stateOf("dn4")).isEqualTo(NORMAL);
  }

  @Test
  void aLineThatBothExcludeFilesHadIsCancelledFromEither() throws IOException {
    Files.writeString(pair.nn1.excludeFile, "dn1\n");
    Files.writeString(pair.nn2.excludeFile, "dn1\n");
    admin.refreshNodes(false, false);
    until("it is drained", () -> stateOf("dn1") == DECOMMISSIONED);

    Files.writeString(pair.failOver().excludeFile, "");
    admin.refreshNodes(false, false);

    assertThat(stateOf("dn1")).isEqualTo(NORMAL);
    pair.failOver();
    assertThat(stateOf("dn1")).as("a failover applies no file").isEqualTo(NORMAL);
  }

  @Test
  void theClustersFiguresAndTheRoleMoveWithAFailover() throws IOException {
    files.small(3);
    long beganMillis = System.currentTimeMillis();

    Member next = pair.failOver();

    Scrape active = Scrape.of(next.daemon);
    Scrape standby = Scrape.of(next.other().daemon);
    assertThat(active.sum("ebb_ha_active")).isOne();
    assertThat(active.sum("ebb_blocks")).isEqualTo(3);
    assertThat(standby.sum("ebb_ha_active") + standby.sum("ebb_safe_mode")).isZero();
    assertThat(standby.names()).doesNotContain("ebb_blocks", "ebb_drains_completed_total");
    assertThat(Jmx.of(next.daemon).text("FSNamesystem", "tag.HAState")).isEqualTo("active");
    Jmx former = Jmx.of(next.other().daemon);
    assertThat(former.text("NameNodeStatus", "State")).isEqualTo("standby");
    assertThat(former.number("NameNodeStatus", "LastHATransitionTime"))
        .isGreaterThanOrEqualTo(beganMillis);
    assertThat(former.text("FSNamesystemState", "FSState")).isEqualTo("Operational");
    assertThat(former.number("FSNamesystem", "BlocksTotal")).isEqualTo(3);
  }

  @Test
  void aBlankStandbyCopiesTheNamespaceAndBecomesHot() throws IOException {
    files.small(20);
    Member blank = pair.standby();
    blank.wipe();

    blank.start();

    until("it is hot", () -> blank.status().getHot());
    assertThat(Jmx.of(blank.daemon).number("FSNamesystem", "BlocksTotal")).isEqualTo(20);
    assertThat(Jmx.of(blank.daemon).number("FSNamesystem", "MissingBlocks")).isZero();
    assertThat(pair.failOver()).isEqualTo(blank);
    files.assertIntact();
  }

  @Test
  void aWriteWaitsForTheHandoverOfAnActiveWhoseDiskIsFull() throws Exception {
    Member full = pair.active();
    MiniPair.until("a hot standby", () -> full.other().status().getHot());
    full.reserve("100p");
    MiniPair.until("its disk is low", () -> !full.status().getUnhealthy().isEmpty());
    try (EbbClient impatient = EbbClient.connect(full.onlyThis())) {
      // A single try may find its lease lapsed for a moment.
      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> impatient.mkdir(EbbPath.of("/t")))
                      .hasMessageContaining("disk has less than")
                      .isInstanceOfSatisfying(
                          EbbException.class, e -> assertThat(e.isRetryable()).isTrue()));
    }

    FutureTask<Void> write =
        new FutureTask<>(
            () -> {
              client.mkdir(EbbPath.of("/t"));
              return null;
            });
    new Thread(write).start();
    pair.failOver();
    write.get();

    full.reserve("");
    MiniPair.until("it has room", () -> full.status().getUnhealthy().isEmpty());
  }
}
