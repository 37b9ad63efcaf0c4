package io.ebbfs.testcluster.sim;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.Refusals;
import io.ebbfs.proto.StartDrainRequest.Mode;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.testcluster.sim.SimNode.Route;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DrainControlTest extends Story {
  @Test
  void aReadOnlyNodeGetsNothingNewAndNothingMovesUntilItIsRaised() {
    sim = cluster(5).start();
    sim.put("/kept", 3, 10, BLOCK, "dn1", "dn2", "dn3");
    sim.put("/deleted", 3, 10, BLOCK, "dn1", "dn2", "dn3");
    SimWriter open = open("/open", 1000, Durability.FLUSH, "dn1", "dn2", "dn3");

    start(drainOf("dn1").setMode(Mode.READ_ONLY));
    sim.put("/new", 3, 30, BLOCK);
    sim.client.delete("/deleted");
    closeFile(open.write(1000, Durability.FLUSH));
    sim.namenode.restart();
    sim.run(ofMinutes(1));

    assertThat(sim.copies()).isEmpty();
    assertThat(sim.blocksOf("/open")).as("the open write went on in its block").hasSize(1);
    assertThat(replicasOn("dn1")).isEqualTo(11);
    start(drainOf("dn1"));
    sim.awaitDecommissioned(SOON, "dn1");
    assertThat(sim.copies()).hasSize(11);
  }

  @ParameterizedTest
  @ValueSource(strings = {"read-only", "maintenance", "pending", "paused"})
  void noWriteRepairRaiseOrMoveLandsOnANodeThatTakesNoReplicas(String why) {
    sim = cluster(5).disks(1, 200 * BLOCK).start();
    sim.put("/raised", 1, 10, BLOCK, "dn1");
    sim.put("/repaired", 2, 10, BLOCK, "dn2", "dn3");
    sim.addNode("/r1", "late").poolPending = why.equals("pending");
    sim.settle();
    switch (why) {
      case "read-only" -> start(drainOf("dn6").setMode(Mode.READ_ONLY));
      case "maintenance" -> sim.await(sim.operator.maintain(ofHours(1), "dn6"));
      case "paused" -> {
        sim.put("/held", 1, 1, BLOCK, "dn6");
        start(drainOf("dn6").setLimit(1));
        control(Action.PAUSE, "dn6");
      }
      default -> {}
    }
    int before = replicasOn("dn6");

    sim.client.setReplication("/raised", 3);
    sim.reinstall(sim.node("dn3"));
    sim.put("/new", 3, 30, BLOCK);
    sim.operator.setPolicy("/", false, Map.of("late", 1));
    sim.operator.balance(1);
    start(drainOf("dn2"));
    sim.awaitDecommissioned(ofSeconds(20), "dn2");
    sim.settle();

    assertThat(replicasOn("dn6")).isEqualTo(before);
  }

  @Test
  void aPauseKeepsTheProgressAcrossARestartAndResumingGoesOnFromThere() {
    sim = cluster(5).start();
    sim.put("/f", 1, 100, BLOCK, "dn1");
    start(drainOf("dn1"));
    sim.run(ofSeconds(4));

    control(Action.PAUSE, "dn1");
    sim.run(SOON);
    int ordered = sim.copies().size();
    long left = sim.progressOf("dn1").left().blocks();
    sim.namenode.restart();
    sim.run(ofMinutes(1));

    assertThat(left).isBetween(55L, 65L).isEqualTo(sim.progressOf("dn1").left().blocks());
    assertThat(sim.copies()).hasSize(ordered);
    assertThat(sim.deletes()).isEmpty();
    control(Action.RESUME, "dn1");
    sim.awaitDecommissioned(ofSeconds(7), "dn1");
    assertThat(sim.copies()).hasSize(ordered + (int) left);
  }

  @Test
  void aPausedDrainNeverFinishesThoughNothingIsLeft() {
    sim = cluster(4).start();
    sim.put("/f", 1, 100, BLOCK, "dn1");
    start(drainOf("dn1"));
    control(Action.PAUSE, "dn1");

    sim.client.delete("/f");
    sim.run(ofMinutes(1));

    assertThat(sim.progressOf("dn1").left().blocks()).isZero();
    control(Action.RESUME, "dn1");
    sim.awaitDecommissioned(SOON, "dn1");
  }

  @Test
  void aPauseHoldsUpNeitherRepairNorAnotherDrainOfTheSameBlocks() {
    sim = cluster(7).start();
    sim.put("/shared", 3, 20, BLOCK, "dn1", "dn2", "dn3");
    sim.put("/lost", 3, 20, BLOCK, "dn1", "dn4", "dn5");
    start(drainOf("dn1").setLimit(1));
    control(Action.PAUSE, "dn1");

    sim.reinstall(sim.node("dn4"));
    start(drainOf("dn2"));

    sim.awaitDecommissioned(ofSeconds(5), "dn2");
    sim.settle();
    assertThat(sim.blocksOf("/lost")).allMatch(block -> sim.holders(block).size() == 3);
  }

  @Test
  void drainsThatOverlapCopyEachBlockOnceForEachLeavingHolder() {
    sim = cluster(9).racks(3).start();
    sim.put("/f", 3, 300, BLOCK);
    start(drainOf("rack:/r1"));
    sim.run(SOON);

    sim.drain("dn2");
    start(drainOf("dn{1...2}"));
    sim.converge(ofSeconds(30));

    int leaving = Stream.of("dn1", "dn2", "dn4", "dn7").mapToInt(this::replicasOn).sum();
    long withdrawn = sim.monitor().tally().refusedAsLeaving.sum();
    assertThat((long) sim.copies().size()).isBetween((long) leaving, leaving + withdrawn + 8);
  }

  @ParameterizedTest
  @ValueSource(longs = {64 << 10, 128 << 20})
  void dataSpreadsEvenlyOverWhatRemains(long blockSize) {
    sim = cluster(12).racks(3).start();
    sim.put("/f", 3, 2000, blockSize);

    start(drainOf("dn1", "dn2", "dn3"));
    sim.awaitDecommissioned(ofHours(1), "dn1", "dn2", "dn3");

    assertThat(IntStream.rangeClosed(4, 12).mapToObj(i -> replicasOn("dn" + i)))
        .allSatisfy(held -> assertThat(held).isCloseTo(6000 / 9, withinPercentage(10)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a node", "a delete", "a higher limit"})
  void aForcedDrainWaitsAtTheFillLimitAndGoesOnWhenRoomArrives(String room) {
    sim = cluster(2).disks(1, 100 * BLOCK).set(Settings.REPLICATION, "1").start();
    sim.put("/ballast", 1, 85, BLOCK, "dn2");
    sim.put("/f", 1, 10, BLOCK, "dn1");
    assertThat(sim.await(sim.operator.start(drainOf("dn1")))).isPresent();
    start(drainOf("dn1").setForce(true));
    sim.run(ofSeconds(10));
    assertThat(replicasOn("dn2")).isEqualTo(90);
    assertThat(sim.obstaclesOf("dn1")).containsExactly(Reason.NO_SPACE);

    switch (room) {
      case "a node" -> sim.addNode("/r1");
      case "a delete" -> sim.client.delete("/ballast");
      default -> sim.namenodes.reconfigure(Settings.MOVE_MAX_FILL, "0.96");
    }

    sim.awaitDecommissioned(ofSeconds(5), "dn1");
  }

  @Test
  void repairMayFillADiskPastTheLimit() {
    sim = cluster(3).disks(1, 100 * BLOCK).start();
    sim.put("/ballast", 1, 90, BLOCK, "dn3");
    sim.put("/f", 2, 5, BLOCK, "dn1", "dn2");

    sim.node("dn1").failDisk(sim.node("dn1").storage.disks.get(0));

    sim.converge(SOON);
    assertThat(replicasOn("dn3")).isEqualTo(95);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTargetThatIsLeavingOrFullByThenRefusesItsCopyAndThatIsCounted(boolean full) {
    sim = cluster(3).disks(1, 100 * BLOCK).set(Settings.REPLICATION, "1").start();
    sim.put("/f", 1, 1, BLOCK, "dn1");
    start(drainOf("dn1").setLimit(BLOCK / 10));
    sim.run(SOON);
    SimNode target = sim.copies().get(0).target();

    if (full) {
      sim.create("/ballast", 1, BLOCK).on(target.name).write(90 * BLOCK, Durability.CLOSE);
    } else {
      sim.node("dn1").cut(Route.REPLIES); // The source is not told to withdraw it.
      start(drainOf(target.name).setMode(Mode.READ_ONLY));
    }
    sim.run(ofSeconds(9));

    Refusals refusals = sim.progressOf("dn1").tally().getRefusals();
    assertThat(refusals.getTargetFull()).isEqualTo(full ? 1 : 0);
    assertThat(refusals.getTargetLeaving()).isEqualTo(full ? 0 : 1);
    sim.node("dn1").reconnect();
    sim.awaitDecommissioned(ofSeconds(15), "dn1");
    assertThat(sim.holders("/f")).doesNotContain(target.name);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyADrainThatVerifiesFindsRotInTheCopiesThatStay(boolean verify) {
    sim = cluster(5).start();
    sim.put("/f", 3, 1, BLOCK, "dn1", "dn2", "dn3");
    sim.node("dn3").rot(onlyBlockOf("/f"));

    start(drainOf("dn1").setVerify(verify));
    sim.awaitDecommissioned(SOON, "dn1");

    assertThat(sim.copies()).hasSize(verify ? 2 : 1);
  }

  @Test
  void aReadThatAnEarlierDrainAskedForDoesNotCountForALaterOne() {
    sim = cluster(4).start();
    sim.put("/f", 2, 1, BLOCK, "dn1", "dn2");
    long block = onlyBlockOf("/f");
    start(drainOf("dn1").setVerify(true));
    sim.await("the copy has landed", SOON, () -> sim.holders(block).size() == 3);
    sim.run(ofMillis(10));
    sim.node("dn2").cut(Route.BEATS);
    sim.run(ofSeconds(1));
    sim.node("dn2").rot(block);

    control(Action.CANCEL, "dn1");
    start(drainOf("dn1").setVerify(true));
    sim.node("dn2").reconnect();
    sim.awaitDecommissioned(SOON, "dn1");

    assertThat(sim.world.nodes())
        .filteredOn(node -> node.storage.hasGood(block, BLOCK))
        .noneMatch(node -> node.storage.find(block).rotten);
  }
}
