package io.ebbfs.testcluster;

import static io.ebbfs.common.config.Settings.CLIENT_RETRY_FOR;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.security.TokenFile;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.testcluster.ProcessPair.Roles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * One pair of real namenodes suffers each failure in turn. A slow drain runs through all of them,
 * and so does a client that must see no error, until the last two.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FailoverIT {
  private static final List<String> LEAVING = List.of("dn4");
  private static final int DATANODES = 4;
  private static final Duration SESSION = Duration.ofSeconds(4);
  private static final String[] EVERY_PROCESS = {
    "zk1", "jn1", "jn2", "jn3", "nn1", "nn2", "zkfc1", "zkfc2", "dn1", "dn2", "dn3", "dn4"
  };

  private final byte[] drained = new byte[16 << 20];
  private Path dir;
  private ProcessCluster cluster;
  private EbbLauncher ebb;
  private ProcessPair pair;
  private EbbAdmin admin;
  private Traffic traffic;
  private Roles before;
  private long blocksLeft;

  @BeforeAll
  void start(@TempDir Path scratch) throws Exception {
    dir = scratch;
    cluster =
        ProcessCluster.start(
            Workbench.launcher(dir),
            dir.resolve("cluster"),
            "--ha",
            "--datanodes=" + DATANODES,
            "-Ddfs.blocksize=64k",
            "-Debb.client.retry-for=2m",
            "-Dha.zookeeper.session-timeout.ms=" + SESSION.toMillis(),
            "-Dha.health-monitor.rpc-timeout.ms=4s");
    ebb = cluster.ebb();
    pair = new ProcessPair(cluster.config());
    admin = EbbAdmin.connect(cluster.config());
    new Random(1).nextBytes(drained);
    try (EbbClient client = EbbClient.connect(cluster.config())) {
      client.write(
          EbbPath.of("/drained"), CreateOptions.DEFAULT, new ByteArrayInputStream(drained));
    }
    admin.setLimit(16 << 10, List.of());
    cluster.exclude("dn4");
    admin.refreshNodes(false, false);
    traffic = new Traffic(cluster.config());
  }

  @AfterAll
  void stop() throws Exception {
    try (ProcessCluster processes = cluster;
        ProcessPair namenodes = pair;
        EbbAdmin calls = admin) {
      Optional.ofNullable(traffic).ifPresent(Traffic::close);
    }
  }

  @BeforeEach
  void noteWhereThingsStand() throws Exception {
    before = pair.awaitSteady();
    blocksLeft = drain().getBlocksLeft();
  }

  /**
   * What had been copied stays done. A count is too high only until the datanodes have reported.
   */
  @AfterEach
  void theDrainGoesOnFromWhereItWas() {
    await().atMost(Duration.ofMinutes(1)).until(() -> drain().getBlocksLeft() <= blocksLeft);
  }

  private DrainStatus drain() throws Exception {
    return admin.drains(LEAVING).getDrains(0);
  }

  @Test
  @Order(0)
  void everyKindOfDaemonServesTheDocumentedMetrics() throws Exception {
    String every = "Every daemon";
    String calls = "Namenodes and datanodes";
    String directory = "Namenodes, journal nodes and ZooKeeper";
    List<String> standby = List.of(every, calls, directory, "Namenodes", "Namenodes of a pair");
    List<String> active = new ArrayList<>(standby);
    active.addAll(List.of("The active namenode", "The active of a pair"));
    Map<String, List<String>> headings =
        Map.ofEntries(
            entry(before.active(), active),
            entry(before.standby(), standby),
            entry("dn1", List.of(every, calls, "Datanodes")),
            entry("zkfc1", List.of(every, "ZKFCs")),
            entry("jn1", List.of(every, directory, "Journal nodes")),
            entry("zk1", List.of(every, directory, "ZooKeeper")));
    String token = TokenFile.read(cluster.confDir().resolve("token"));
    MonitoringPage docs = new MonitoringPage();
    List<Scrape> scrapes = new ArrayList<>();

    for (String name : headings.keySet()) {
      Scrape scrape = new Scrape(cluster.page(name, "/metrics", token));
      docs.assertLists(scrape, headings.get(name));
      scrapes.add(scrape);
    }
    for (Scrape scrape : scrapes) {
      Promtool.check(scrape);
    }
  }

  @Test
  @Order(1)
  void theStandbyTakesOverFromAKilledActive() throws Exception {
    traffic.awaitCalls(10);

    cluster.kill(before.active());

    traffic.awaitCalls(10);
    assertThat(ebb.run("haadmin", "-getServiceState", before.standby()).out())
        .isEqualTo("active\n");
    assertThat(ebb.run("events").out()).containsPattern("FAILOVER\\s+" + before.standby());
    ebb.run("cluster", "restart", before.active());
    assertThat(pair.awaitSteady().active()).isEqualTo(before.standby());
  }

  @Test
  @Order(2)
  void aFrozenActiveThatThawsAcknowledgesNoWriteServesNoStaleReadAndHasNoCommandObeyed()
      throws Exception {
    EbbPath deleted = EbbPath.of("/deleted-meanwhile");
    EbbPath written = EbbPath.of("/written-to-the-former-active");
    ExecutorService callers = Executors.newCachedThreadPool();
    try (EbbClient stuck = EbbClient.connect(knowingOnly(before.active(), "1s"));
        EbbClient client = EbbClient.connect(knowingOnly(before.standby(), "1m"));
        EbbAdmin successor = EbbAdmin.connect(knowingOnly(before.standby(), "1m"))) {
      Bait bait = new Bait(client, successor, EbbPath.of("/bait"));
      try (EbbClient patient = EbbClient.connect(knowingOnly(before.active(), "1m"))) {
        Bait.writeOneCopy(patient, bait.path());
        patient.mkdir(deleted);
      }
      // It must be connected before the freeze.
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(() -> stuck.find(deleted).isPresent());

      cluster.freeze(before.active());
      pair.awaitActive(before.standby());
      client.delete(deleted, false);
      bait.raiseToThreeCopies();
      Map<Path, FileTime> replicas = bait.replicas();
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> epochsObeyed().equals(Set.of(before.epoch() + 1)));
      Future<?> read = callers.submit(() -> stuck.status(deleted));
      Future<?> write =
          callers.submit(
              () -> {
                stuck.mkdir(written);
                return true;
              });
      traffic.awaitCalls(10);
      cluster.thaw(before.active());

      for (Future<?> call : List.of(read, write)) {
        assertThat(call)
            .failsWithin(Duration.ofMinutes(1))
            .withThrowableThat()
            .withMessageContaining(before.active());
      }
      assertThat(pair.awaitSteady().active()).isEqualTo(before.standby());
      assertThat(client.find(written)).isEmpty();
      assertThat(bait.replicas()).hasSize(3).isEqualTo(replicas);
      assertThat(epochsObeyed()).containsExactly(before.epoch() + 1);
    } finally {
      callers.shutdownNow();
    }
  }

  private Config knowingOnly(String id, String retryFor) throws Exception {
    Config config = cluster.config();
    NamenodeAddress namenode =
        NamenodeAddress.all(config).stream()
            .filter(each -> each.id().equals(id))
            .findAny()
            .orElseThrow();
    return namenode.alone(config).with(Map.of(CLIENT_RETRY_FOR.key(), retryFor));
  }

  /** The epoch that each datanode has on its disk. It refuses the commands of any lower one. */
  private Set<Long> epochsObeyed() throws IOException {
    Set<Long> epochs = new HashSet<>();
    for (int node = 1; node <= DATANODES; node++) {
      Properties identity = new Properties();
      try (Reader text = Files.newBufferedReader(dir.resolve("cluster/dn" + node + "/identity"))) {
        identity.load(text);
      }
      epochs.add(Long.valueOf(identity.getProperty("epoch")));
    }
    return epochs;
  }

  @Test
  @Order(3)
  void theDeathOfAZkfcCostsAtMostOneFailover() throws Exception {
    cluster.kill(before.activesZkfc());

    pair.awaitActive(before.standby());
    traffic.awaitCalls(10);
    ebb.run("cluster", "restart", before.activesZkfc());
    traffic.awaitCalls(10);
    assertThat(pair.awaitSteady())
        .isEqualTo(new Roles(before.standby(), before.active(), before.epoch() + 1));
  }

  @Test
  @Order(4)
  void writesGoOnWithZooKeeperDownAndAJournalNodeFrozenAndAFailoverWorksOnceZooKeeperIsBack()
      throws Exception {
    cluster.kill("zk1");
    cluster.freeze("jn3");

    Stopwatch outage = Stopwatch.createStarted();
    while (outage.elapsed().compareTo(SESSION.plusSeconds(1)) < 0) {
      traffic.awaitCalls(5);
    }
    ebb.run("cluster", "restart", "zk1");
    traffic.awaitCalls(10);
    assertThat(pair.awaitSteady()).isEqualTo(before);

    ebb.run("haadmin", "-failover", before.active(), before.standby());
    traffic.awaitCalls(10);
    cluster.thaw("jn3");
    awaitThreeCopiesOfTheLog(before.standby());
    assertThat(pair.awaitSteady().active()).isEqualTo(before.standby());
  }

  private void awaitThreeCopiesOfTheLog(String active) throws Exception {
    String token = TokenFile.read(cluster.confDir().resolve("token"));
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(cluster.page(active, "/metrics", token).lines())
                    .contains("ebb_log_journal_nodes 3.0", "ebb_log_under_replicated_ledgers 0.0"));
  }

  @Test
  @Order(5)
  void aFailoverWorksWithOneJournalNodeDown() throws Exception {
    cluster.kill("jn1");
    traffic.awaitCalls(10);

    cluster.kill(before.active());

    traffic.awaitCalls(10);
    ebb.run("cluster", "restart", before.active());
    assertThat(pair.awaitSteady().active()).isEqualTo(before.standby());
  }

  @Test
  @Order(6)
  void withTwoJournalNodesDownWritesStopWithAClearErrorAndThenResume() throws Exception {
    cluster.kill("jn1", "jn2");

    EbbLauncher.Result refused =
        ebb.attempt("dfs", "-mkdir", "/maybe", "-D", CLIENT_RETRY_FOR.key() + "=4s");
    assertThat(refused.exitCode()).isEqualTo(1);
    assertThat(refused.err()).contains("journal node");

    // It has been down since the last test, so only one of the two has the newest edits.
    ebb.run("cluster", "restart", "jn1");
    traffic.awaitCalls(10);
    traffic.assertNoCallFailedAndNothingIsLost();
  }

  @Test
  @Order(7)
  void everyAcknowledgedWriteOutlivesTheDeathOfEveryProcess() throws Exception {
    Workload workload = new Workload(cluster.config());
    try (Workload.Run run = workload.start(1)) {
      run.awaitFiles(50);
      cluster.kill(EVERY_PROCESS);
    }

    ebb.run("cluster", "start");

    workload.assertNothingLost();
    traffic.assertNoCallFailedAndNothingIsLost();
    assertThat(drain().getState()).isEqualTo(AdminState.DECOMMISSION_INPROGRESS);
  }

  @Test
  @Order(8)
  void theDrainEndsWithExactlyTheCopiesThatItNeeded() throws Exception {
    assertThat(blocksLeft).isBetween(1L, drain().getBlocksTotal() - 1);
    admin.setLimit(0, List.of());
    ebb.run("drain", "wait", "dn4", "--timeout", "2m");
    cluster.kill("dn4");

    await().atMost(Duration.ofMinutes(1)).until(() -> admin.report().getSettled());
    JsonNode fsck = ebb.run("fsck", "/drained", "--json").json();
    assertThat(fsck.path("underReplicatedBlocks").asInt(-1)).isZero();
    assertThat(fsck.path("overReplicatedBlocks").asInt(-1)).isZero();
    try (EbbClient client = EbbClient.connect(cluster.config());
        InputStream back = client.open(EbbPath.of("/drained"))) {
      assertThat(Arrays.mismatch(back.readAllBytes(), drained)).isEqualTo(-1);
    }
    assertThat(ebb.run("events").out()).containsOnlyOnce("DRAIN_COMPLETED");
  }
}
