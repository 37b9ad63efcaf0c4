package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Simulation.MIB;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.testcluster.sim.SimWriter.State;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlacementTest extends Story {
  @Test
  void aLeavingCopyDoesNotDecideTheRackOfItsReplacement() {
    sim = cluster(8).racks(2).start();
    sim.put("/f", 3, 40, BLOCK, "dn1", "dn2", "dn4");

    sim.drain("dn1");
    sim.awaitDecommissioned(ofSeconds(5), "dn1");

    assertThat(sim.copies()).hasSize(40).allMatch(copy -> copy.target().rack.equals("/r1"));
  }

  @Test
  void copiesThatAllLeaveTogetherArriveOnTwoRacks() {
    sim = cluster(9).racks(3).start();
    sim.put("/f", 2, 40, BLOCK, "dn1", "dn2");

    sim.drain("dn1", "dn2");
    sim.converge(ofSeconds(10));

    assertThat(sim.copies()).hasSize(80);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aTrimSparesTheOnlyCopyOnTheSecondRackThoughItsDiskIsFullest(int replication) {
    sim = cluster(3).start();
    sim.addNode("/r2");
    sim.settle();
    sim.put("/ballast", 1, 50, BLOCK, "dn4");
    sim.put("/f", 4, 20, BLOCK);

    sim.client.setReplication("/f", replication);
    sim.converge(SOON);

    assertThat(sim.blocksOf("/f")).allMatch(block -> sim.holders(block).contains("dn4"));
  }

  @Test
  void busyTargetsAreUsedHoweverManyNodesAreIdleAndDecommissioned() {
    sim = cluster(24).start();
    String[] idle = IntStream.rangeClosed(5, 24).mapToObj(i -> "dn" + i).toArray(String[]::new);
    sim.drain(idle);
    sim.awaitDecommissioned(SOON, idle);
    sim.put("/f", 2, 100, BLOCK);
    sim.drain("dn1");

    SimWriter writer = sim.create("/during", 3, BLOCK).write(20 * BLOCK, Durability.CLOSE);

    sim.awaitDecommissioned(ofSeconds(6), "dn1");
    assertThat(writer.state()).isEqualTo(State.CLOSED);
  }

  @Test
  void nodesThatReturnWithNoRackKeepTheLastOneKnown() {
    sim = cluster(6).racks(2).start();
    sim.put("/f", 2, 60, BLOCK);
    sim.drain("dn1");

    for (SimNode node : sim.world.nodes()) {
      node.kill();
      node.rack = "";
      node.start();
    }
    sim.converge(ofSeconds(10));

    assertThat(sim.world.journal.racksOf(sim.world.nodes())).isEqualTo(2);
  }

  @Test
  void aDrainOutlastsATimeWithNoRackAtAll() {
    sim = cluster(4).racks(2).set(Settings.DEAD_AFTER, "30s").start();
    sim.put("/f", 2, 20, BLOCK);
    List<SimNode> others = sim.world.nodes().subList(1, 4);
    others.forEach(SimNode::kill);
    sim.forceDrain("dn1");

    awaitDead("dn4");
    sim.run(SOON);
    assertThat(sim.obstaclesOf("dn1")).containsExactly(Reason.NOT_ENOUGH_NODES);

    others.forEach(SimNode::start);
    sim.converge(ofSeconds(5));
  }

  @Test
  void drainingTheWholeOfOneRackOfTwoFinishes() {
    sim = cluster(6).racks(2).start();
    sim.put("/f", 3, 20, BLOCK);

    sim.drain("dn2", "dn4", "dn6");

    sim.converge(ofSeconds(5));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theRackOfANodeThatIsDownIsRemembered(boolean namenodeRestarts) {
    sim = cluster(4).start();
    sim.addNode("/r2");
    sim.settle();
    sim.put("/f", 3, 5, BLOCK, "dn1", "dn2", "dn5");
    sim.node("dn5").kill();
    if (namenodeRestarts) {
      sim.namenode.restart();
    }

    sim.drain("dn1");
    sim.run(ofSeconds(30));
    assertThat(sim.obstaclesOf("dn1")).containsExactly(Reason.NOT_ENOUGH_RACKS);

    sim.node("dn5").start();
    sim.converge(SOON);
    assertThat(sim.blocksOf("/f")).allMatch(block -> racksOf(block).size() == 2);
  }

  @Test
  void roomIsJudgedDiskByDiskAndNetOfCopiesOnTheirWay() {
    sim = cluster(2).disks(4, 15 * MIB).set(Settings.REPLICATION, "1").start();
    sim.put("/ballast", 1, 2, BLOCK, "dn2");
    sim.put("/f", 1, 3, BLOCK, "dn1");

    // The 40 MiB that dn2 has free would take all three, but its disks take only two.
    sim.drain("dn1");
    sim.run(ofSeconds(10));

    assertThat(sim.copies()).hasSize(2);
    assertThat(sim.obstaclesOf("dn1")).containsExactly(Reason.NO_SPACE);
  }
}
