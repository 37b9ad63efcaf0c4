package io.ebbfs.testcluster;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.BalanceRequest;
import io.ebbfs.proto.BalancerStatus;
import io.ebbfs.proto.ChangePoolRequest;
import io.ebbfs.proto.DirectoryPolicy;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.PoolStatus;
import io.ebbfs.proto.SafeModeRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Pools, policies and the balancer, each across a restart of the namenode. */
class PoolsTest extends ClusterTest {
  private static final int BLOCK = 4096;
  private static final Map<String, String> TWO_COPIES = Map.of(Settings.REPLICATION.key(), "2");

  private void addPool(String name, int nodes, boolean pending) throws IOException {
    for (int i = 0; i < nodes; i++) {
      cluster.addDatanode(
          "/r1", Map.of(Settings.POOL.key(), name, Settings.POOL_PENDING.key(), "" + pending));
    }
  }

  private void startTwoPools(boolean secondPending) throws IOException {
    start(0, 1, TWO_COPIES);
    addPool("old", 2, false);
    addPool("new", 2, secondPending);
  }

  private void restart() throws IOException {
    cluster.stopNamenode();
    cluster.startNamenode();
  }

  private void write(String path, int blocks, int copies) throws IOException {
    files.write(
        path, blocks * BLOCK, CreateOptions.DEFAULT.withBlockSize(BLOCK).withReplication(copies));
  }

  private Map<String, Long> replicasByPool(String path) throws IOException {
    cluster.awaitSettled();
    List<String> pools = new ArrayList<>();
    cluster
        .admin()
        .checkTree(
            EbbPath.of(path),
            file ->
                file.getBlocksList().stream()
                    .flatMap(block -> block.getReplicasList().stream())
                    .forEach(replica -> pools.add(replica.getNode().getPool())));
    return pools.stream().collect(groupingBy(pool -> pool, counting()));
  }

  private Outcome weigh(String pool, int weight) throws IOException {
    return cluster
        .admin()
        .changePool(ChangePoolRequest.newBuilder().setName(pool).setWeight(weight).build());
  }

  /** Each share is as "pool=weight". */
  private Outcome setPolicy(String path, boolean strict, String... shares) throws IOException {
    Policy.Builder policy = Policy.newBuilder().setStrict(strict);
    for (String share : shares) {
      String[] parts = share.split("=", -1);
      policy.addSharesBuilder().setPool(parts[0]).setWeight(Integer.parseInt(parts[1]));
    }
    return cluster.admin().setPolicy(EbbPath.of(path), policy.build());
  }

  private BalancerStatus balance(BalanceRequest.Action action, double threshold)
      throws IOException {
    return cluster
        .admin()
        .balance(BalanceRequest.newBuilder().setAction(action).setThreshold(threshold).build());
  }

  @Test
  void newDataFollowsTheWeightsOfActivePools() throws IOException {
    startTwoPools(true);
    restart();
    assertThat(cluster.admin().pools().getPoolsList())
        .extracting(
            PoolStatus::getName,
            PoolStatus::getPending,
            PoolStatus::getNodesInService,
            PoolStatus::getShare)
        .containsExactly(tuple("new", true, 2, 0.0), tuple("old", false, 2, 1.0));
    write("/pending", 20, 2);
    assertThat(replicasByPool("/pending")).containsOnlyKeys("old");

    cluster
        .admin()
        .changePool(
            ChangePoolRequest.newBuilder().setName("new").setActivate(true).setWeight(400).build());
    restart();
    assertThat(cluster.admin().pools().getPools(0).getShare()).isEqualTo(0.8);
    write("/weighted", 300, 1);
    // 240 are expected, and five standard deviations are 35.
    assertThat(replicasByPool("/weighted").get("new")).isBetween(205L, 275L);

    weigh("old", 0);
    write("/zero", 20, 2);
    write("/last-resort", 5, 3);
    assertThat(replicasByPool("/zero")).containsOnlyKeys("new");
    assertThat(replicasByPool("/last-resort")).containsOnly(entry("new", 10L), entry("old", 5L));
    assertThat(replicasByPool("/pending")).containsOnlyKeys("old");
    weigh("new", 0);
    assertThat(cluster.admin().pools().getPoolsList()).allMatch(pool -> pool.getShare() == 0.5);
  }

  @Test
  void aPolicyMovesTheDataThatIsThere() throws IOException {
    startTwoPools(false);
    weigh("new", 0);
    write("/d/sub/f", 100, 2);
    write("/other", 10, 2);

    setPolicy("/d", false, "old=30", "new=70");
    restart();
    Map<String, Long> weighted = replicasByPool("/d");
    assertThat(weighted.get("new")).isBetween(115L, 165L);
    assertThat(weighted.get("new") + weighted.get("old")).isEqualTo(200);

    assertThat(setPolicy("/d", true, "new=1").getWarningsList()).isEmpty();
    restart();
    assertThat(replicasByPool("/d")).containsOnly(entry("new", 200L));
    assertThat(replicasByPool("/other")).containsOnly(entry("old", 20L));
    DirectoryPolicy governing = cluster.admin().policy(EbbPath.of("/d/sub/f")).getGoverning();
    assertThat(governing.getPath()).isEqualTo("/d");
    assertThat(governing.getBlocks()).isEqualTo(100);
    assertThat(governing.getBytes()).isEqualTo(100 * BLOCK);

    setPolicy("/", true, "old=1");
    cluster.admin().unsetPolicy(EbbPath.of("/d"));
    assertThat(replicasByPool("/")).containsOnly(entry("old", 220L));
    files.assertIntact();
  }

  @Test
  void aWriteThatAStrictPolicyCannotPlaceIsToldWhenToRetry() throws IOException {
    start(0, 1, TWO_COPIES);
    addPool("old", 2, false);
    addPool("tiny", 1, false);
    write("/d/f", 1, 2);
    EbbPath log = EbbPath.of("/d/log");
    EbbOutputStream open = cluster.client().create(log, CreateOptions.DEFAULT.withBlockSize(BLOCK));
    open.write(new byte[BLOCK]);
    open.hsync();
    assertThat(setPolicy("/d", true, "tiny=1").getWarnings(0)).contains("are refused");
    restart();
    cluster.awaitSettled();

    CreateOptions put = CreateOptions.DEFAULT.withOverwrite(true).withPublishOnClose(true);
    EbbException refusal =
        catchThrowableOfType(EbbException.class, () -> files.write("/d/f", 10, put));
    assertThat(refusal.code()).isEqualTo(ErrorCode.STRICT_POLICY);
    assertThat(refusal.isRetryable()).isTrue();
    assertThat(refusal.retryAfter()).contains(Duration.ofMinutes(1));
    assertThat(refusal)
        .hasMessageContainingAll("/d/f", "pool tiny", "Retry in 1 min", "set on /d.");
    open.write(1);
    assertThatThrownBy(open::close).hasMessageContaining("strict policy");
    await().until(() -> !cluster.client().status(log).getOpen());
    try (InputStream in = cluster.client().open(log)) {
      assertThat(in.readAllBytes()).hasSize(BLOCK);
    }
    files.assertIntact();

    setPolicy("/d", false, "tiny=1");
    files.write("/d/f", 10, put);
    assertThat(replicasByPool("/d/f")).containsOnly(entry("tiny", 1L), entry("old", 1L));
  }

  @Test
  void aStrictPoolThatIsOnlyStaleAsksForAShortWait() throws IOException {
    startTwoPools(false);
    setPolicy("/", true, "new=1");
    cluster.stopDatanode("dn4");
    try (EbbClient impatient =
        EbbClient.connect(cluster.config().with(Map.of(Settings.CLIENT_RETRY_FOR.key(), "4s")))) {
      InputStream source = new ByteArrayInputStream(new byte[1]);
      EbbException refusal =
          catchThrowableOfType(
              EbbException.class,
              () -> impatient.write(EbbPath.of("/f"), CreateOptions.DEFAULT, source));

      assertThat(refusal.retryAfter()).contains(Duration.ofSeconds(5));
    }
  }

  @Test
  void badRequestsAreRefusedAndChangeNothing() throws IOException {
    start(0, 1, TWO_COPIES);
    addPool("old", 1, false);
    String[] many = new String[33];
    Arrays.fill(many, "old=1");

    assertThatThrownBy(() -> setPolicy("/", false, "odl=1")).hasMessageContaining("mean old?");
    assertThatThrownBy(() -> setPolicy("/", false, "old=1", "old=2")).hasMessageContaining("twice");
    assertThatThrownBy(() -> setPolicy("/", false, "old=-1")).hasMessageContaining("from 0 to");
    assertThatThrownBy(() -> setPolicy("/", false, "old=0")).hasMessageContaining("Every weight");
    assertThatThrownBy(() -> setPolicy("/", false)).hasMessageContaining("1 to 32 pools");
    assertThatThrownBy(() -> setPolicy("/", false, many)).hasMessageContaining("1 to 32 pools");
    assertThatThrownBy(() -> setPolicy("/no", false, "old=1")).hasMessageContaining("No such");
    assertThatThrownBy(() -> weigh("old", 1_000_001)).hasMessageContaining("from 0 to 1000000");
    for (double threshold : new double[] {0.09, 100.5, Double.NaN}) {
      assertThatThrownBy(() -> balance(BalanceRequest.Action.START, threshold))
          .hasMessageContaining("from 0.1 to 100");
    }

    assertThat(cluster.admin().policy(EbbPath.ROOT).hasGoverning()).isFalse();
    assertThat(cluster.admin().pools().getPools(0).getWeight()).isEqualTo(100);
    assertThat(cluster.admin().eventsAfter(0).getEventsList())
        .filteredOn(event -> event.getKind() == Event.Kind.REFUSED)
        .hasSize(11);
  }

  @Test
  void aPoolWithoutNodesIsListedOnlyWhileAPolicyNamesIt() throws IOException {
    startTwoPools(false);
    setPolicy("/", false, "old=1", "new=1");
    cluster.admin().removeNodes(List.of("pool:old"), true);
    assertThat(cluster.admin().pools().getPoolsList())
        .extracting(PoolStatus::getName, PoolStatus::getNodes)
        .containsExactly(tuple("new", 2), tuple("old", 0));

    cluster.admin().unsetPolicy(EbbPath.ROOT);
    assertThat(cluster.admin().pools().getPoolsList()).hasSize(1);
  }

  @Test
  void theBalancerFillsANewNodeAndEndsByItself() throws IOException {
    start(2, 1, Map.of(Settings.REPLICATION.key(), "2", Settings.DISK_CAPACITY.key(), "64m"));
    files.write("/f", 24 << 20, CreateOptions.DEFAULT.withBlockSize(512 << 10));
    cluster.addDatanode("/r1", Map.of());
    cluster.admin().safeMode(SafeModeRequest.Action.ENTER);
    balance(BalanceRequest.Action.START, 20);
    assertThat(balance(BalanceRequest.Action.STOP, 0).getRunning()).isFalse();
    balance(BalanceRequest.Action.START, 5);
    restart();
    assertThat(balance(BalanceRequest.Action.GET, 0).getWaitingFor()).contains("safe mode");
    cluster.admin().safeMode(SafeModeRequest.Action.LEAVE);

    BalancerStatus end =
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> balance(BalanceRequest.Action.GET, 0), status -> !status.getRunning());
    assertThat(end.getThreshold()).isEqualTo(5);
    assertThat(end.getUnbalancedList()).isEmpty();
    cluster.awaitSettled();
    assertThat(cluster.reportOf("dn3").getBlocks()).isBetween(26L, 38L);
    files.assertCopies(2);
    files.assertIntact();
  }
}
