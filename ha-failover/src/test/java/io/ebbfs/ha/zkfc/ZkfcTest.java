package io.ebbfs.ha.zkfc;

import static io.ebbfs.common.config.Settings.HA_NAMENODES;
import static io.ebbfs.common.config.Settings.HA_NAMENODE_ID;
import static io.ebbfs.common.config.Settings.HEALTH_CHECK_INTERVAL;
import static io.ebbfs.common.config.Settings.HEALTH_RPC_TIMEOUT;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_ADDRESS;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_DIR;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_PARENT;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_QUORUM;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_SESSION_TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.ha.log.BookKeeperEditLog;
import io.ebbfs.ha.zookeeper.EmbeddedZooKeeper;
import io.ebbfs.ha.zookeeper.Quorum;
import io.ebbfs.ha.zookeeper.ZnodeFormat;
import io.ebbfs.ha.zookeeper.Znodes;
import io.ebbfs.proto.RoleStatus.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real ZKFCs and a real ZooKeeper. Unless a test says otherwise, only news prompts a check. */
class ZkfcTest {
  private static final String CLUSTER = "our-cluster";
  private static final String FIRST_START = "ACTIVE: It is the first start.";
  private static final Map<String, String> QUICK_CHECKS =
      Map.of(HEALTH_CHECK_INTERVAL.key(), "20ms", HEALTH_RPC_TIMEOUT.key(), "4500ms");

  @TempDir static Path dir;
  private static Network network;
  private static Config base;
  private static Daemon zooKeeper;

  private final List<Zkfc> zkfcs = new ArrayList<>();
  private Config config;
  private Znodes znodes;
  private CuratorFramework client;
  private ScriptedNamenode nn1;
  private ScriptedNamenode nn2;

  @BeforeAll
  static void startZooKeeper() throws IOException {
    network = new Network("test", Config.defaults());
    base =
        Config.of(dir, Map.of(ZOOKEEPER_DIR.key(), "zk", ZOOKEEPER_ADDRESS.key(), "127.0.0.1:0"));
    Secrets.of(base).createIfMissing();
    zooKeeper = EmbeddedZooKeeper.start(base);
    String address = zooKeeper.address().toString();
    base = base.with(Map.of(ZOOKEEPER_ADDRESS.key(), address, ZOOKEEPER_QUORUM.key(), address));
  }

  @AfterAll
  static void stopZooKeeper() {
    zooKeeper.close();
    network.close();
  }

  @BeforeEach
  void format() throws Exception {
    nn1 = new ScriptedNamenode(network, "nn1", CLUSTER);
    nn2 = new ScriptedNamenode(network, "nn2", CLUSTER);
    config =
        base.with(
            Map.of(
                ZOOKEEPER_PARENT.key(),
                "/" + UUID.randomUUID(),
                HA_NAMENODES.key(),
                "nn1=%s,nn2=%s".formatted(nn1.address(), nn2.address()),
                ZOOKEEPER_SESSION_TIMEOUT.key(),
                "10m",
                HEALTH_CHECK_INTERVAL.key(),
                "10m",
                HEALTH_RPC_TIMEOUT.key(),
                "2m"));
    znodes = Znodes.of(config);
    ZnodeFormat.format(config, false);
    client = Quorum.of(config).connect();
    try (EditLog log = BookKeeperEditLog.open(config)) {
      log.create(new EditLog.Identity(CLUSTER, "its-log"));
    }
  }

  @AfterEach
  void stop() throws InterruptedException {
    zkfcs.parallelStream().forEach(Zkfc::close);
    client.close();
    nn1.kill();
    nn2.kill();
  }

  @Test
  void aDeathIsSeenAtOnceAndItsReasonIsRecorded() throws Exception {
    startBoth();

    nn1.kill();
    String reason = "nn1's process is gone from " + nn1.address() + ".";
    eventually(
        () ->
            assertThat(read(znodes.lastFailover()))
                .startsWith("nn2 became the active at ")
                .endsWith(reason));
    assertThat(nn2.calls).containsExactly("ACTIVE: " + reason);

    nn1.start();
    awaitQueue("nn2", "nn1");
    assertThat(nn1.calls).containsExactly(FIRST_START);
    assertThat(zkfcs.get(1).metrics().counter("zkfc.takeovers").getCount()).isEqualTo(1);
  }

  @Test
  void aPauseIsToleratedButAFreezeIsNotAndTheThawedActiveIsDemoted() throws Exception {
    config = config.with(QUICK_CHECKS);
    startBoth();

    nn1.freeze();
    awaitChecks(nn2, 8);
    nn1.thaw();
    awaitChecks(nn1, 2);
    assertThat(queue()).containsExactly("nn1", "nn2");
    assertThat(nn2.calls).isEmpty();

    nn1.freeze();
    eventually(
        () -> assertThat(nn2.calls).containsExactly("ACTIVE: nn1 gave no answer for 4.5 s."));
    nn1.thaw();
    awaitQueue("nn2", "nn1");
    eventually(
        () -> assertThat(nn1.calls).containsExactly(FIRST_START, "STANDBY: nn2 has been elected."));
  }

  @Test
  void aBriefRefusalOfTheTokenChangesNothingAndALastingOneFailsOverOnce() throws Exception {
    config = config.with(QUICK_CHECKS);
    startBoth();

    nn1.refusesTheToken = true;
    awaitChecks(nn1, 3);
    nn1.refusesTheToken = false;
    awaitChecks(nn1, 2);
    assertThat(queue()).containsExactly("nn1", "nn2");
    assertNoFailover();

    nn1.refusesTheToken = true;
    eventually(() -> assertThat(nn2.isActive()).isTrue());
    awaitChecks(nn1, 8);
    assertThat(queue()).containsExactly("nn2");
    assertThat(nn1.calls).containsExactly(FIRST_START);
    assertThat(nn2.calls)
        .singleElement()
        .asString()
        .contains("nn1 and its ZKFC do not accept each other", "The token is unknown.");
  }

  @Test
  void theLatchIsReleasedWhenItsNamenodeTurnsOutToBeStandby() throws Exception {
    startBoth();

    nn1.change(status -> status.setRole(Role.STANDBY).setLastChange("It could not write the log."));

    awaitQueue("nn2", "nn1");
    eventually(
        () ->
            assertThat(nn2.calls)
                .containsExactly("ACTIVE: nn1 gave up the role. It could not write the log."));
  }

  @Test
  void aCandidacyThatVanishesIsMadeAgainAndTheActiveStays() throws Exception {
    startBoth();

    client.delete().forPath(candidacies().get(0));

    awaitQueue("nn1", "nn2");
    assertNoFailover();
  }

  @Test
  void bothGoOnTryingWhileNeitherCanTakeOver() throws Exception {
    nn1.refusesToTakeOver = true;
    nn2.refusesToTakeOver = true;
    start("nn1");
    start("nn2");
    eventually(
        () -> assertThat(List.of(nn1.calls, nn2.calls)).allMatch(calls -> calls.size() >= 2));

    nn2.refusesToTakeOver = false;

    eventually(() -> assertThat(nn2.isActive()).isTrue());
    awaitQueue("nn2", "nn1");
  }

  @Test
  void anUnhealthyActiveServesUntilTheOtherCanRelieveIt() throws Exception {
    config = config.with(QUICK_CHECKS);
    startBoth();
    nn2.change(status -> status.setCanTakeOver(false));
    awaitQueue("nn1");

    nn1.change(status -> status.setUnhealthy("Its disk is full."));
    awaitChecks(nn1, 3);
    assertNoFailover();

    nn2.change(status -> status.setCanTakeOver(true));
    eventually(
        () -> assertThat(nn2.calls).containsExactly("ACTIVE: nn1 is unhealthy. Its disk is full."));
    assertThat(nn1.isActive()).isFalse();
    awaitQueue("nn2");
  }

  @Test
  void aStoppedZkfcLeavesAtOnceAndItsRestartCostsNoSecondFailover() throws Exception {
    startBoth();

    zkfcs.get(0).close();
    eventually(() -> assertThat(nn2.calls).containsExactly("ACTIVE: nn1's ZKFC was stopped."));
    start("nn1");

    awaitQueue("nn2", "nn1");
    assertThat(nn1.isActive()).isFalse();
    assertThat(nn2.calls).hasSize(1);
  }

  @Test
  void theCandidacyOfAKilledZkfcHoldsUpNobodyOnceItIsRestarted() throws Exception {
    nn1.change(status -> status.setRole(Role.ACTIVE));
    String left = leaveCandidacy("nn1");
    start("nn2");
    awaitQueue("nn1", "nn2");

    start("nn1");

    eventually(() -> assertThat(candidacies()).doesNotContain(left));
    awaitQueue("nn1", "nn2");
    assertThat(nn1.calls).isEmpty();
    assertThat(nn2.calls).isEmpty();
  }

  @Test
  void theEndOfAKilledZkfcsSessionCostsOneFailover() throws Exception {
    nn1.change(status -> status.setRole(Role.ACTIVE));
    String left = leaveCandidacy("nn1");
    start("nn2");
    awaitQueue("nn1", "nn2");

    client.delete().forPath(left);

    eventually(
        () -> assertThat(nn2.calls).containsExactly("ACTIVE: The session of nn1's ZKFC ended."));
  }

  @Test
  void theActiveOutlastsAnOutageOfZooKeeperThatEndsBothSessions() throws Exception {
    config = config.with(QUICK_CHECKS).with(Map.of(ZOOKEEPER_SESSION_TIMEOUT.key(), "1500ms"));
    startBoth();
    List<String> before = candidacies();

    zooKeeper.close();
    awaitChecks(nn1, 100);
    // So slow an answer would count as none, had its ZKFC given it up.
    nn1.delayForOthers = Duration.ofMillis(500);
    zooKeeper = EmbeddedZooKeeper.start(base);

    eventually(() -> assertThat(candidacies()).doesNotContainAnyElementsOf(before));
    awaitQueue("nn1", "nn2");
    assertNoFailover();
  }

  @Test
  void aNamenodeIsToldWhenItsZkfcDropsOutOfTheElectionAndWhenItIsBack() throws Exception {
    startBoth();
    eventually(() -> assertThat(nn2.zkfcIsInElection).isTrue());

    zooKeeper.close();
    try {
      eventually(() -> assertThat(nn2.zkfcIsInElection).isFalse());
    } finally {
      zooKeeper = EmbeddedZooKeeper.start(base);
    }

    eventually(() -> assertThat(nn2.zkfcIsInElection).isTrue());
  }

  @Test
  void aNamenodeOfAnotherClusterEndsItsZkfc() throws Exception {
    nn1.change(status -> status.setClusterId("another"));

    assertThatThrownBy(start("nn1").ended()::get)
        .hasMessageContainingAll("nn1", "another", CLUSTER);
    assertThat(nn1.calls).isEmpty();
  }

  @Test
  void aFormatIsNotForcedUnderAZkfcEvenIfItsNamenodeIsDown() throws Exception {
    nn1.kill();
    start("nn1");
    eventually(() -> assertThat(client.getChildren().forPath(znodes.zkfcs())).hasSize(1));

    assertThatThrownBy(() -> ZnodeFormat.format(config, true))
        .hasMessageContaining("stop both ZKFCs");
  }

  private Zkfc start(String id) throws EbbException {
    Zkfc zkfc = Zkfc.start(config.with(Map.of(HA_NAMENODE_ID.key(), id)));
    zkfcs.add(zkfc);
    return zkfc;
  }

  private void startBoth() throws EbbException {
    start("nn1");
    eventually(() -> assertThat(nn1.calls).containsExactly(FIRST_START));
    start("nn2");
    awaitQueue("nn1", "nn2");
  }

  /** What a killed ZKFC leaves until its session expires. */
  private String leaveCandidacy(String id) throws Exception {
    return client
        .create()
        .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
        .forPath(znodes.election() + "/latch-", id.getBytes(UTF_8));
  }

  private void assertNoFailover() {
    assertThat(nn1.calls).containsExactly(FIRST_START);
    assertThat(nn2.calls).isEmpty();
  }

  private List<String> candidacies() throws Exception {
    return client.getChildren().forPath(znodes.election()).stream()
        .sorted(Comparator.comparing(name -> name.substring(name.lastIndexOf('-'))))
        .map(name -> znodes.election() + "/" + name)
        .toList();
  }

  private List<String> queue() throws Exception {
    List<String> ids = new ArrayList<>();
    for (String candidacy : candidacies()) {
      ids.add(read(candidacy));
    }
    return ids;
  }

  private String read(String znode) throws Exception {
    return new String(client.getData().forPath(znode), UTF_8);
  }

  private void awaitQueue(String... ids) {
    eventually(() -> assertThat(queue()).containsExactly(ids));
  }

  private static void awaitChecks(ScriptedNamenode namenode, int more) {
    int goal = namenode.checks.get() + more;
    eventually(() -> assertThat(namenode.checks).hasValueGreaterThanOrEqualTo(goal));
  }

  private static void eventually(ThrowingRunnable assertion) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptionsInstanceOf(KeeperException.class)
        .untilAsserted(assertion);
  }
}
