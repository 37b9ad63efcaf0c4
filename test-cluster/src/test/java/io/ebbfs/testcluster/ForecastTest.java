package io.ebbfs.testcluster;

import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_RACKS;
import static io.ebbfs.proto.Blocked.Reason.NO_READABLE_COPY;
import static io.ebbfs.proto.Blocked.Reason.NO_SPACE;
import static io.ebbfs.proto.Blocked.Reason.STRICT_POLICY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.AffectedPolicy;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.ChangePoolRequest;
import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.EventsPage;
import io.ebbfs.proto.Forecast;
import io.ebbfs.proto.SafeModeRequest;
import io.ebbfs.proto.StartDrainRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ForecastTest extends PlanningTest {
  @Test
  void aPlanChangesNothingAndForetellsWhatTheDrainThenMoves() throws IOException {
    start(6, 2, Map.of());
    files.small(60).large(1);
    cluster.awaitSettled();
    EventsPage events = cluster.admin().eventsAfter(0);

    Forecast forecast = plan(drain("dn{1...2}"));

    assertThat(cluster.awaitSettled().getDatanodesList())
        .allMatch(node -> node.getAdminState() == AdminState.NORMAL);
    assertThat(gauge("copies.done")).isZero();
    assertThat(cluster.admin().eventsAfter(0)).isEqualTo(events);
    assertThat(forecast.getNodesList()).containsExactly("dn1", "dn2");
    assertThat(forecast.getCanFinish()).isTrue();
    assertThat(forecast.getWarningsList()).isEmpty();
    assertThat(forecast.getRacksLostList()).isEmpty();
    assertThat(forecast.getEstimateBasis()).startsWith("Assumed");
    assertThat(forecast.getRemainingList())
        .extracting(fill -> fill.getNode().getName())
        .containsExactly("dn3", "dn4", "dn5", "dn6");
    assertThat(growth(forecast)).isEqualTo(forecast.getBytesToMove());

    begin(drain("dn1", "dn2"));
    DrainStatus first = awaitDecommissioned("dn1");
    DrainStatus second = awaitDecommissioned("dn2");

    assertThat(forecast.getBlocksToMove()).isEqualTo(gauge("copies.done")).isPositive();
    assertThat(forecast.getBytesToMove()).isEqualTo(first.getBytesMoved() + second.getBytesMoved());
    assertThat(plan(drain("dn3")).getEstimateBasis()).startsWith("Measured");
    Forecast again = plan(drain("dn1"));
    assertThat(again.getBlocksToMove()).isZero();
    assertThat(again.getWarningsList()).singleElement().asString().contains("decommissioned");
  }

  @Test
  void moreBlocksThanASliceHoldsGiveTheSameForecastTwiceAndInADryRun() throws IOException {
    start(1, 1, Map.of(Settings.REPLICATION.key(), "1"));
    files.write("/many", 600 * 4096, ONE_COPY.withBlockSize(4096));
    addWithCapacity("1g");
    addWithCapacity("1g");
    cluster.awaitSettled();
    Files.writeString(cluster.excludeFile(), "dn1\n");

    Forecast forecast = plan(drain("dn1"));

    assertThat(forecast.getBlocksToMove()).isEqualTo(600);
    assertThat(forecast.getRemainingList())
        .allMatch(fill -> fill.getUsedBytesAfter() == 300 * 4096);
    assertThat(plan(drain("dn1"))).isEqualTo(forecast);
    assertThat(cluster.admin().refreshNodes(false, true).getForecast()).isEqualTo(forecast);
    assertThat(stateOf("dn1")).isEqualTo(AdminState.NORMAL);
  }

  @Test
  void theTighterLimitSetsTheTime() throws IOException {
    start(1);
    files.write("/a", 100_000, ONE_COPY);
    addToPool("default");
    cluster.admin().setLimit(1000, List.of());

    Forecast byCluster = plan(drain("dn1").setLimit(5000));
    Forecast byRequest = plan(drain("dn1").setLimit(500));

    assertThat(byCluster.getEstimatedSeconds()).isEqualTo(100);
    assertThat(byCluster.getEstimateBasis()).contains("cluster's limit");
    assertThat(byRequest.getEstimatedSeconds()).isEqualTo(200);
    assertThat(byRequest.getEstimateBasis()).contains("drain's limit");
  }

  @Test
  void aPausedDrainTakesItsRoomFirstAndNoDiskPassesTheFillLimit() throws IOException {
    start(1);
    files.write("/first", 5 << 20, ONE_COPY.withBlockSize(1 << 20));
    addToPool("default");
    begin(drain("dn1").setMode(StartDrainRequest.Mode.READ_ONLY));
    files.write("/second", 5 << 20, ONE_COPY.withBlockSize(1 << 20));
    addWithCapacity("10300k");
    cluster.admin().safeMode(SafeModeRequest.Action.ENTER);
    assertThat(plan(drain("dn2")).getCanFinish()).isTrue();
    begin(drain("dn1"));
    cluster.admin().controlDrain(Action.PAUSE, List.of("dn1"));

    Forecast forecast = plan(drain("dn2"));

    assertBlocked(forecast, NO_SPACE, 1, "/second");
    assertThat(forecast.getBlocksToMove()).isEqualTo(4);
    assertThat(growth(forecast)).isEqualTo(9 << 20);
    assertThat(forecast.getWarningsList()).anyMatch(warning -> warning.contains("safe mode"));
    assertThat(plan(drain("dn1")).getWarningsList()).anyMatch(each -> each.startsWith("Paused"));
  }

  @Test
  void aBlockOnTwoLeavingNodesIsCountedOnceForEach() throws IOException {
    start(3);
    files.write("/a", 1000, CreateOptions.DEFAULT);
    cluster.awaitSettled();
    addToPool("default");
    addToPool("default");
    cluster.admin().safeMode(SafeModeRequest.Action.ENTER);
    begin(drain("dn1"));

    Forecast forecast = plan(drain("dn2"));

    assertThat(forecast.getBytesToMove()).isEqualTo(1000);
    assertThat(growth(forecast)).isEqualTo(2000);
  }

  @Test
  void nodesThatTakeNoReplicasAreNotCountedOn() throws IOException {
    start(3);
    files.write("/a", 1000, CreateOptions.DEFAULT);
    cluster.awaitSettled();
    addToPool("default");
    addToPool("default");
    cluster.addDatanode(
        "/r1", Map.of(Settings.POOL.key(), "new", Settings.POOL_PENDING.key(), "true"));
    begin(drain("dn4").setMode(StartDrainRequest.Mode.READ_ONLY));
    cluster.admin().startMaintenance(List.of("dn5"), Duration.ofHours(1));

    Forecast forecast = plan(drain("dn1"));

    assertBlocked(forecast, NOT_ENOUGH_NODES, 1, "/a");
    assertThat(forecast.getBlocked(0).getRemedy()).contains("ebb pool activate new", "dn4", "dn5");
    assertThat(forecast.getRefusal()).contains("would be refused", "--force");
    assertThat(plan(drain("dn1").setForce(true)).getRefusal()).isEmpty();
    Forecast readOnly = plan(drain("dn1").setMode(StartDrainRequest.Mode.READ_ONLY));
    assertThat(readOnly.getCanFinish()).isTrue();
    assertThat(readOnly.getBlocksToMove()).isZero();

    cluster
        .admin()
        .changePool(ChangePoolRequest.newBuilder().setName("new").setActivate(true).build());
    assertThat(plan(drain("dn1")).getCanFinish()).isTrue();
  }

  @Test
  void aLostRackIsNamedAndAStaleOneBlocks() throws IOException {
    start(3);
    cluster.addDatanode("/r2", Map.of());
    files.write("/a", 1000, CreateOptions.DEFAULT);
    cluster.awaitSettled();

    Forecast lost = plan(drain("rack:/r2"));
    cluster.stopDatanode(cluster.addDatanode("/r2", Map.of()));
    Forecast stale = plan(drain("dn4"));

    assertThat(lost.getRacksLostList()).containsExactly("/r2");
    assertThat(lost.getCanFinish()).isTrue();
    assertThat(lost.getWarningsList()).singleElement().asString().contains("two racks to one");
    assertBlocked(stale, NOT_ENOUGH_RACKS, 1, "/a");
    assertThat(stale.getRacksLostList()).isEmpty();
  }

  @Test
  void policiesThatNameThePoolAreListedAndStrictOnesStandOut() throws IOException {
    start(3);
    addToPool("old");
    addToPool("old");
    setPolicy("/it's strict", "old", true);
    setPolicy("/weighted", "old", false);
    setPolicy("/elsewhere", "default", true);
    files.write("/it's strict/a", 700, ONE_COPY).write("/weighted/b", 900, ONE_COPY);
    cluster.awaitSettled();

    Forecast forecast = plan(drain("pool:old"));

    assertThat(forecast.getPoliciesList())
        .extracting(
            affected -> affected.getPolicy().getPath(),
            affected -> affected.getPolicy().getBytes(),
            AffectedPolicy::getRefusesWrites,
            AffectedPolicy::getRelaxCommand)
        .containsExactly(
            tuple("/it's strict", 700L, true, "ebb policy set '/it'\\''s strict' --pools old=100"),
            tuple("/weighted", 900L, false, ""));
    assertBlocked(forecast, STRICT_POLICY, 1, "/it's strict/a");
  }

  @Test
  void anOpenBlockIsCountedWithoutItsBytes() throws IOException {
    start(1);
    try (EbbOutputStream out = cluster.client().create(EbbPath.of("/open"), ONE_COPY)) {
      out.write(new byte[100]);
      out.hsync();
      assertBlocked(plan(drain("dn1")), NOT_ENOUGH_NODES, 1, "/open");
      addToPool("default");

      Forecast forecast = plan(drain("dn1"));

      assertThat(forecast.getCanFinish()).isTrue();
      assertThat(forecast.getBlocksToMove()).isEqualTo(1);
      assertThat(forecast.getBytesToMove()).isZero();
      assertThat(forecast.getWarningsList()).anyMatch(each -> each.contains("being written"));
    }
  }

  @Test
  void afterARestartThereIsNoPlanUntilSafeModeEndsAndThenAnUnknownListIsOwnedUpTo()
      throws IOException {
    start(1, 1, Map.of(Settings.SAFE_MODE_GRACE.key(), "10m"));
    files.write("/only", 1000, ONE_COPY);
    addToPool("default");
    cluster.stopNamenode();
    cluster.stopDatanode("dn1");
    cluster.startNamenode();
    Files.writeString(cluster.excludeFile(), "dn1\n");
    Config impatient =
        Config.load(cluster.confDir(), Map.of(Settings.CLIENT_RETRY_FOR.key(), "200ms"));
    try (EbbAdmin admin = EbbAdmin.connect(impatient)) {
      assertFails(() -> admin.planDrain(drain("dn1").build()), ErrorCode.NOT_READY, "safe mode");
    }
    assertThat(cluster.admin().refreshNodes(false, true).getWarningsList())
        .anyMatch(warning -> warning.contains("no forecast"));
    cluster.admin().safeMode(SafeModeRequest.Action.LEAVE);

    Forecast forecast = plan(drain("dn1"));

    assertBlocked(forecast, NO_READABLE_COPY, 1, "/only");
    assertThat(forecast.getWarningsList()).anyMatch(warning -> warning.contains("not known"));
  }

  @Test
  void anEmptyClusterHasNothingToMove() throws IOException {
    start(0);
    assertFails(() -> plan(drain("dn1")), ErrorCode.NOT_FOUND, "dn1");
    addToPool("default");

    Forecast forecast = plan(drain("dn1"));

    assertThat(forecast.getCanFinish()).isTrue();
    assertThat(forecast.getRemainingList()).isEmpty();
    assertThat(forecast.getRacksLostList()).containsExactly("/r1");
    assertThat(forecast.getEstimateBasis()).isEqualTo("Nothing has to move.");
    assertThat(forecast.getWarningsList()).anyMatch(each -> each.contains("writes will fail"));
  }

  private Forecast plan(StartDrainRequest.Builder request) throws IOException {
    return cluster.admin().planDrain(request.build());
  }

  private static long growth(Forecast forecast) {
    return forecast.getRemainingList().stream()
        .mapToLong(fill -> fill.getUsedBytesAfter() - fill.getUsedBytes())
        .sum();
  }

  private static void assertBlocked(
      Forecast forecast, Blocked.Reason reason, long blocks, String file) {
    assertThat(forecast.getBlockedList())
        .extracting(Blocked::getReason, Blocked::getBlocks, Blocked::getFilesList)
        .containsExactly(tuple(reason, blocks, List.of(file)));
    assertThat(forecast.getCanFinish()).isFalse();
    assertThat(forecast.hasEstimatedSeconds()).isFalse();
  }
}
