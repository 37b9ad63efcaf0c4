package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static io.ebbfs.testcluster.sim.Simulation.MIB;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportsTest extends Story {
  private static final Setup SMALL_CHUNKS = new Setup(2, 8, MILLISECOND, MILLISECOND);

  /** The namenode's list for each node is what its disks hold. */
  private void assertMapMatchesDisks() {
    assertThat(sim.report().getDatanodesList())
        .allSatisfy(
            node ->
                assertThat(sim.node(node.getAddress().getName()).storage.all())
                    .hasSize((int) node.getBlocks()));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void replicasThatComeAndGoDuringAFullReportAreNotUndoneByIt(long seed) {
    sim = Simulation.seed(seed).nodes(3).disks(2, 1000 * BLOCK).setup(SMALL_CHUNKS).start();
    sim.put("/kept", 3, 200, MIB);
    sim.put("/gone", 3, 50, MIB);
    sim.node("dn1").resetConnection();
    sim.run(ofMillis(10));
    sim.await("dn1 is back", SOON, () -> sim.monitor().nodes().liveCount() == 3);

    sim.client.delete("/gone");
    sim.create("/new", 3, MIB).write(50 * MIB, Durability.CLOSE);
    sim.run(SOON);
    sim.converge(SOON);

    assertMapMatchesDisks();
    assertThat(sim.copies()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void lateLostAndRepeatedBeatsLoseNoDiskAndNoReplica(long seed) {
    sim = Simulation.seed(seed).nodes(3).disks(3, 1000 * BLOCK).setup(SMALL_CHUNKS).start();
    sim.put("/f", 2, 90, MIB);

    sim.world.events.setUnrest(0.05);
    sim.world.nodes().forEach(SimNode::resetConnection);
    sim.run(ofSeconds(20));
    sim.world.events.setUnrest(0);
    sim.converge(ofSeconds(10));

    assertMapMatchesDisks();
    assertThat(sim.copies()).isEmpty();
  }

  @Test
  void aReportThatIsCutShortRemovesNothing() {
    sim = cluster(3).disks(3, 1000 * BLOCK).setup(SMALL_CHUNKS).start();
    sim.put("/f", 1, 300, MIB, "dn1");

    for (int i = 0; i < 5; i++) {
      sim.node("dn1").kill();
      sim.run(ofMillis(10));
      sim.node("dn1").start();
      sim.run(ofMillis(10));
      assertThat(sim.report().getDatanodesList()).anyMatch(node -> !node.getReported());
      assertMapMatchesDisks();
    }
    sim.converge(SOON);
  }

  @Test
  void aBusyNamenodeTakesEveryReportAndLeavesSafeModeAtOnce() {
    sim = cluster(40).disks(3, 1000 * BLOCK).setup(SMALL_CHUNKS).start();
    sim.put("/f", 3, 600, MIB);

    sim.namenode.restart();

    sim.await("safe mode ends", SOON, () -> !sim.report().getSafeMode().getOn());
    sim.converge(SOON);
    assertMapMatchesDisks();
    assertThat(sim.copies()).isEmpty();
  }

  @Test
  void nodesThatHangInTheirReportsHoldUpOthersOnlyUntilTheyAreStale() {
    sim = cluster(10).setup(SMALL_CHUNKS).start();
    sim.put("/f", 3, 2000, MIB);
    sim.namenode.restart();
    sim.await("six nodes are back", SOON, () -> sim.monitor().nodes().liveCount() >= 6);
    List<Datanode> first = sim.monitor().nodes().targets();

    first.forEach(node -> sim.node(node.name()).pause());

    sim.await("safe mode ends", ofSeconds(35), () -> !sim.report().getSafeMode().getOn());
    assertThat(sim.monitor().nodes().targets()).isNotEmpty().allMatch(Datanode::isReported);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 20})
  void replicasThatVanishedWhileANodeWasDownAreRepaired(int vanished) {
    sim = cluster(3).disks(2, 1000 * BLOCK).start();
    sim.put("/f", 3, 20, BLOCK);
    SimNode node = sim.node("dn1");
    node.kill();
    node.storage.all().stream().limit(vanished).forEach(node.storage::lose);

    node.start();
    sim.converge(ofSeconds(3));

    assertThat(sim.copies()).hasSize(vanished);
  }

  @Test
  void theLatestOfSeveralChangesToAReplicaStands() {
    sim = cluster(2).set(Settings.REPLICATION, "2").start();
    sim.put("/f", 2, 1, BLOCK);
    SimNode node = sim.node("dn1");
    long block = onlyBlockOf("/f");

    node.rot(block);
    node.storage.recheck(node.storage.find(block));
    node.storage.recover(block);
    node.storage.install(block, BLOCK, node.storage.disks.get(0));
    node.storage.recover(block);
    sim.converge(SOON);

    assertThat(sim.report().getBlocksWithCorruptReplicas()).isZero();
    assertThat(sim.copies()).isEmpty();
    assertThat(sim.deletes()).isEmpty();
  }
}
