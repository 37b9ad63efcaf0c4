package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static io.ebbfs.testcluster.sim.Simulation.MIB;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.testcluster.sim.History.CopyOrder;
import io.ebbfs.testcluster.sim.SimNode.Route;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DrainSpeedTest extends Story {
  /** Smaller editions of the shapes that bin/simulate --speed prints. */
  @ParameterizedTest
  @CsvSource({"5, 1, 1, NODE", "5, 1, 4, NODE", "12, 4, 1, RACK", "3, 1, 1, POOL", "3, 1, 4, POOL"})
  void aDrainTakesAtMostFifteenPercentMoreThanTheDisksAndNetworkAllow(
      int nodes, int racks, int disks, Shape.Kind kind) {
    Hardware hardware = new Hardware(disks, 1_000_000 * MIB, 100 * MIB, 300 * MIB);

    Shape.Timing timing = new Shape(nodes, racks, hardware, 1000, 128 * MIB, kind).time(1);

    assertThat(timing.ratio()).isBetween(1.0, 1.15);
  }

  @Test
  void nodesThatDrainTogetherSpreadTheirCopiesOverAllHoldersAndHaveNoTail() {
    sim = cluster(24).racks(4).start();
    sim.put("/f", 3, 1200, BLOCK);

    sim.drain("dn1", "dn2", "dn3", "dn4");
    Duration took = sim.awaitDecommissioned(ofMinutes(1), "dn1", "dn2", "dn3", "dn4");

    // Each copy is a read and a write of 100 ms, and there are 24 disks.
    Duration ideal = ofMillis(2 * 100L * sim.copies().size() / 24);
    assertThat(took).isLessThan(ideal.multipliedBy(3).dividedBy(2));
    Map<SimNode, Long> sent =
        sim.copies().stream().collect(groupingBy(CopyOrder::source, counting()));
    assertThat(sent).hasSize(24);
    assertThat(sent.values()).allMatch(copies -> copies < sim.copies().size() / 8);
    sim.converge(SOON);
  }

  @Test
  void aSlowHolderIsGivenLittleAndDoesNotDrawTheDrainOut() {
    sim = cluster(6).start();
    sim.put("/f", 3, 200, BLOCK, "dn1", "dn2", "dn3");
    sim.node("dn1").storage.disks.get(0).rate.set(5 * MIB);

    sim.drain("dn1");
    sim.awaitDecommissioned(ofSeconds(20), "dn1");

    assertThat(sim.copies())
        .filteredOn(copy -> copy.source().name.equals("dn1"))
        .hasSizeLessThan(12);
  }

  @ParameterizedTest
  @ValueSource(longs = {64 << 10, 10 << 20, 128 << 20})
  void aBlockWhoseOnlyHolderIsBusyGoesAsSoonAsThatHasRoom(long blockSize) {
    sim = cluster(5).start();
    sim.put("/f", 1, 600, blockSize, "dn1");

    sim.drain("dn1");
    Duration took = sim.awaitDecommissioned(ofMinutes(20), "dn1");

    long readingMillis = 600 * blockSize * 1000 / (100 * MIB);
    assertThat(took).isLessThan(ofMillis(readingMillis * 102 / 100 + 60));
    assertThat(sim.copies()).hasSize(600);
  }

  @Test
  void blocksWhoseOnlyTargetIsBusyGoAsSoonAsThatHasRoom() {
    sim = cluster(4).start();
    sim.put("/f", 3, 100, BLOCK, "dn1", "dn2", "dn3");

    sim.drain("dn1");

    assertThat(sim.awaitDecommissioned(ofMinutes(1), "dn1")).isLessThan(ofMillis(10_100));
  }

  @Test
  void aBlockThatCannotMoveSaysSoWhileMoreUrgentOnesKeepEveryTargetBusy() {
    sim = cluster(4).start();
    List.of("dn2", "dn3").forEach(name -> sim.put("/" + name, 1, 200, 32 * MIB, name));
    sim.put("/wide", 2, 1, BLOCK, "dn1", "dn4");
    sim.forceDrain("dn2", "dn3");
    sim.run(ofSeconds(1));

    sim.forceDrain("dn1");
    sim.run(ofSeconds(2));

    assertThat(sim.obstaclesOf("dn1")).containsExactly(Reason.NOT_ENOUGH_NODES);
    assertThat(sim.isDecommissioned("dn2")).isFalse();
  }

  @Test
  void noTimerSitsBetweenOneCopyAndTheNext() {
    sim = cluster(4).set(Settings.HEARTBEAT_INTERVAL, "10s").start();
    sim.put("/f", 1, 200, 32 * MIB, "dn1");
    sim.world.nodes().forEach(node -> node.storage.disks.get(0).rate.set(Long.MAX_VALUE));

    sim.drain("dn1");

    // The network card takes 32 ms for a block, a third of the monitor's tick.
    assertThat(sim.awaitDecommissioned(ofMinutes(1), "dn1")).isLessThan(ofMillis(200 * 32 + 50));
  }

  @ParameterizedTest
  @ValueSource(strings = {"dn1", "dn2"})
  void aHolderThatFailsToSendGivesWayToAnotherAtOnce(String failing) {
    sim = cluster(5).start();
    sim.put("/f", 2, 8, BLOCK, "dn1", "dn2");
    sim.blocksOf("/f").forEach(sim.node(failing)::rot);

    sim.drain("dn1");
    sim.run(SOON);

    assertThat(sim.copies()).anyMatch(copy -> copy.source().name.equals(failing));
    assertThat(sim.isDecommissioned("dn1")).isTrue();
  }

  @Test
  void aLeavingNodeThatCannotBeReachedIsNotNeededAsASource() {
    sim = cluster(6).start();
    sim.put("/f", 3, 30, BLOCK, "dn1", "dn2", "dn3");
    sim.node("dn1").cut(Route.DATA);

    sim.drain("dn1");

    sim.awaitDecommissioned(ofSeconds(15), "dn1");
    sim.converge(SOON);
  }

  @Test
  void denseNodesAndTheirDisksEmptySideBySide() {
    Setup smallTurns = new Setup(10_000, 64, MILLISECOND, MILLISECOND);
    sim = cluster(12).disks(2, 1_000_000 * MIB).setup(smallTurns).start();
    List<String> dense = List.of("dn1", "dn2", "dn3");
    dense.forEach(name -> sim.put("/" + name, 1, 1000, MIB, name));

    sim.drain("dn1", "dn2", "dn3");
    sim.await("the first copies begin", SOON, () -> !sim.copies().isEmpty());
    assertThat(sim.progressOf("dn1").counted()).as("copies begin before the count ends").isFalse();
    sim.run(ofMillis(2500));

    for (String name : dense) {
      assertThat(sim.progressOf(name).left().blocks()).isBetween(450L, 600L);
    }
    // That is the time that one disk takes for its 500 blocks.
    sim.awaitDecommissioned(ofMillis(3200), "dn1", "dn2", "dn3");
  }

  @Test
  void deadNodesThatCannotFinishHoldUpNoOtherDrain() {
    sim = cluster(124).set(Settings.DEAD_AFTER, "30s").start();
    String[] doomed = IntStream.rangeClosed(5, 124).mapToObj(i -> "dn" + i).toArray(String[]::new);
    Arrays.stream(doomed).forEach(name -> sim.put("/" + name, 1, 1, BLOCK, name));
    sim.put("/healthy", 3, 5, BLOCK, "dn1", "dn2", "dn3");
    sim.drain(doomed);
    Arrays.stream(doomed).forEach(name -> sim.node(name).kill());
    awaitDead("dn124");

    sim.drain("dn1");

    sim.awaitDecommissioned(SOON, "dn1");
    assertThat(doomed)
        .allMatch(name -> sim.obstaclesOf(name).equals(List.of(Reason.NO_READABLE_COPY)));
  }

  @Test
  void repairOfRealLossGoesBeforePlannedMoves() {
    sim = cluster(5).start();
    sim.put("/planned", 2, 200, BLOCK, "dn1", "dn2");
    sim.put("/lost", 2, 10, BLOCK, "dn2", "dn3");
    sim.drain("dn1");
    sim.run(ofSeconds(1));

    sim.node("dn3").failDisk(sim.node("dn3").storage.disks.get(0));

    sim.await(
        "/lost is whole",
        ofSeconds(3),
        () -> sim.blocksOf("/lost").stream().allMatch(b -> sim.holders(b).size() == 2));
    assertThat(sim.progressOf("dn1").left().blocks()).isGreaterThan(100);
  }
}
