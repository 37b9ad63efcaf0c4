package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Simulation.MIB;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.testcluster.sim.SimNode.Route;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DrainSafetyTest extends Story {
  @Test
  void aRestartedNamenodeResumesADrainWithoutStartingOver() {
    sim = cluster(6).start();
    sim.put("/f", 3, 200, BLOCK, "dn1", "dn2", "dn3");
    sim.drain("dn1");
    sim.run(ofSeconds(3));

    sim.namenode.restart();

    sim.awaitDecommissioned(ofSeconds(10), "dn1");
    assertThat(sim.copies()).hasSizeLessThan(220);
    sim.converge(SOON);
  }

  @Test
  void aDrainGoesOnFromOtherHoldersWhenItsNodeDies() {
    sim = cluster(6).start();
    sim.put("/f", 3, 50, BLOCK, "dn1", "dn2", "dn3");
    sim.drain("dn1");
    sim.run(ofMillis(500));

    sim.node("dn1").kill();

    sim.awaitDecommissioned(ofSeconds(5), "dn1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeadNodeWithTheOnlyCopyIsNotDecommissionedUntilItReturns(boolean namenodeRestarts) {
    sim = cluster(4).start();
    sim.put("/f", 1, 1, BLOCK, "dn1");
    sim.node("dn1").kill();
    sim.forceDrain("dn1");
    if (namenodeRestarts) {
      sim.namenode.restart();
    }

    awaitDead("dn1");
    sim.run(SOON);
    assertThat(sim.obstaclesOf("dn1")).containsExactly(Reason.NO_READABLE_COPY);

    sim.node("dn1").start();
    sim.awaitDecommissioned(SOON, "dn1");
  }

  @Test
  void aHolderThatHasSilentlyDiedIsNoWitness() {
    sim = cluster(5).start();
    sim.put("/f", 2, 1, BLOCK, "dn1", "dn2");
    sim.node("dn2").destroy();

    sim.drain("dn1");

    assertThat(sim.awaitDecommissioned(ofMinutes(1), "dn1")).isGreaterThan(ofSeconds(20));
    assertThat(sim.holders("/f")).hasSize(3);
  }

  @Test
  void targetsWithBadCopiesTakeGoodOnesInTheirPlace() {
    sim = cluster(3).set(Settings.REPLICATION, "2").start();
    sim.put("/f", 3, 1, BLOCK);
    sim.node("dn1").cut(Route.DATA);
    for (String name : List.of("dn2", "dn3")) {
      sim.node(name).rot(onlyBlockOf("/f"));
      sim.node(name).scan();
    }
    sim.drain("dn1");
    assertThat(sim.holders("/f")).containsExactly("dn1");

    sim.node("dn1").reconnect();

    sim.awaitDecommissioned(ofSeconds(10), "dn1");
    assertThat(sim.holders("/f")).containsExactly("dn1", "dn2", "dn3");
  }

  @Test
  void noWriteRepairOrRaisedReplicationLandsOnALeavingNode() {
    sim = cluster(6).start();
    sim.put("/slow", 1, 100, BLOCK, "dn1");
    sim.put("/raised", 1, 5, BLOCK, "dn2");
    sim.put("/repaired", 2, 5, BLOCK, "dn2", "dn3");
    sim.drain("dn1");

    sim.client.setReplication("/raised", 4);
    sim.node("dn3").destroy();
    sim.create("/new", 3, BLOCK).write(20 * BLOCK, Durability.CLOSE);
    sim.converge(UNTIL_DEAD);

    assertThat(sim.lengthOf("/new")).isEqualTo(20 * BLOCK);
    assertThat(sim.node("dn1").storage.all()).hasSize(100);
  }

  @Test
  void copiesOnTheirWayToANodeAreWithdrawnWhenItBeginsToLeave() {
    sim = cluster(3).set(Settings.REPLICATION, "1").start();
    sim.put("/f", 1, 2, 500 * MIB, "dn1");
    sim.drain("dn1");
    sim.run(ofSeconds(1));
    SimNode target = sim.copies().get(0).target();

    sim.drain(target.name);
    sim.converge(ofSeconds(30));

    assertThat(target.storage.all()).isEmpty();
  }

  @Test
  void aDrainIsRefusedIfItsBytesDoNotFitAndIfForcedWaitsForRoom() {
    sim = cluster(4).disks(1, 10 * BLOCK).start();
    sim.put("/a", 2, 8, BLOCK, "dn1", "dn2");
    sim.put("/b", 2, 8, BLOCK, "dn3", "dn4");

    assertThat(sim.tryToDrain("dn1").orElseThrow().arithmetic()).startsWith("80.0 MiB must move");

    sim.forceDrain("dn1");
    sim.run(SOON);
    assertThat(sim.obstaclesOf("dn1")).containsExactly(Reason.NO_SPACE);
    sim.client.delete("/b");
    sim.awaitDecommissioned(ofSeconds(5), "dn1");
  }

  @Test
  void aForcedDrainWithTooFewNodesGoesOnWhenOneIsAdded() {
    sim = cluster(3).start();
    sim.put("/f", 3, 5, BLOCK);
    sim.forceDrain("dn1");
    sim.run(SOON);
    assertThat(sim.obstaclesOf("dn1")).containsExactly(Reason.NOT_ENOUGH_NODES);

    sim.addNode("/r1");

    sim.awaitDecommissioned(SOON, "dn1");
  }
}
