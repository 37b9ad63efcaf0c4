package io.ebbfs.testcluster.sim;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RepairTest extends Story {
  @Test
  void aNodesBlocksAreRepairedOnceItIsDeadAndNotBefore() {
    sim = cluster(6).racks(2).start();
    sim.put("/f", 3, 60, BLOCK);
    int held = sim.node("dn1").storage.all().size();

    sim.node("dn1").destroy();
    sim.run(ofMinutes(9));
    assertThat(sim.copies()).isEmpty();
    awaitDead("dn1");
    sim.converge(SOON);

    assertThat(sim.copies()).hasSize(held);
  }

  @Test
  void aWipedNodeThatReturnsIsRepairedAtOnce() {
    sim = cluster(4).start();
    sim.put("/f", 3, 10, BLOCK, "dn1", "dn2", "dn3");

    sim.reinstall(sim.node("dn1"));

    sim.converge(SOON);
  }

  @Test
  void aFailedDiskIsRepairedAtOnceWhileItsNodeServesOn() {
    sim = cluster(3).disks(2, 1000 * BLOCK).start();
    sim.put("/f", 3, 20, BLOCK);
    SimDisk disk = sim.node("dn1").storage.disks.get(0);
    long lost = disk.used / BLOCK;

    sim.node("dn1").failDisk(disk);
    sim.converge(SOON);

    assertThat(sim.copies()).isNotEmpty().hasSize((int) lost);
  }

  @Test
  void aBadSourceIsFoundByItsCopyAndReplacedToo() {
    sim = cluster(5).start();
    sim.put("/f", 2, 10, BLOCK, "dn1", "dn2");
    sim.blocksOf("/f").forEach(sim.node("dn2")::rot);

    sim.drain("dn1");
    sim.converge(ofSeconds(5));

    assertThat(sim.monitor().tally().copiesFailed.sum()).isPositive();
  }

  @Test
  void aNodeThatRebootsBeforeItIsMissedIsNotTakenForATwin() {
    sim = cluster(3).start();
    sim.put("/f", 3, 1, BLOCK);

    sim.node("dn1").cutPower();
    sim.node("dn1").start();
    sim.run(ofSeconds(35));

    assertThat(sim.node("dn1").isRunning()).isTrue();
    assertThat(sim.monitor().nodes().liveCount()).isEqualTo(3);
  }

  @Test
  void theNamenodesOwnPauseKillsNoNode() {
    sim = cluster(4).start();
    sim.put("/f", 3, 10, BLOCK);

    sim.namenode.run().process.pause();
    sim.run(UNTIL_DEAD);
    sim.namenode.run().process.resume();
    sim.run(SOON);
    sim.converge(SOON);

    assertThat(sim.copies()).isEmpty();
  }
}
