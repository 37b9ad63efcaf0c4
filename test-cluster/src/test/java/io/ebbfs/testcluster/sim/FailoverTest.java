package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static io.ebbfs.testcluster.sim.Events.SECOND;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.RoleStatus.Role;
import io.ebbfs.testcluster.sim.History.CopyOrder;
import io.ebbfs.testcluster.sim.SimLog.Fate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FailoverTest extends Story {
  /** The ways in which the first namenode stops being the active. */
  enum Ending {
    HANDOVER,
    KILL,
    POWER_LOSS,
    PAUSE,
    CUT_FROM_LOG,
    DEPOSED_WHILE_HEALTHY
  }

  private SimNamenode first;
  private SimNamenode second;

  private void startPair(Simulation.Builder cluster) {
    sim = cluster.pair(true).start();
    first = sim.namenode;
    second = sim.namenodes.otherThan(first);
    sim.run(SOON);
  }

  private void failOver(Ending ending) {
    switch (ending) {
      case HANDOVER -> sim.namenodes.zkfc.handOver();
      case KILL -> first.kill();
      case POWER_LOSS -> first.cutPower();
      case PAUSE -> first.run().process.pause();
      case CUT_FROM_LOG -> first.log.cut();
      case DEPOSED_WHILE_HEALTHY -> sim.namenodes.zkfc.elect(second);
    }
    sim.await("the second serves", SOON, () -> second.run().isServing());
  }

  @ParameterizedTest
  @EnumSource
  void twoActivesThatTrimTheSameBlocksLeaveEachItsCopy(Ending ending) {
    startPair(cluster(3).setup(new Setup(10_000, MonitorCore.BUDGET, 4 * SECOND, MILLISECOND)));
    sim.put("/f", 3, 20, BLOCK);
    sim.client.setReplication("/f", 1);
    sim.await("deletes are ordered", SOON, () -> sim.deletes().size() == 40);
    sim.run(ofMillis(10));
    // It never learns of the new epoch, and so carries out the old one's deletes.
    SimNode loyal = sim.deletes().get(0).node();
    second.cutFrom.add(loyal);

    failOver(ending);
    sim.run(ofSeconds(10));
    // A session that ends drops its deletes.
    assertThat(replicasOn(loyal.name) < 20).isEqualTo(ending != Ending.KILL);
    assertThat(sim.deletes()).as("the successor's own").hasSizeGreaterThan(40);

    sim.namenodes.all().forEach(SimNamenode::mend);
    sim.converge(ofSeconds(30));
    assertThat(sim.blocksOf("/f")).allMatch(block -> sim.holders(block).size() == 1);
  }

  @Test
  void aDeposedActiveIsNotObeyedEvenOnceItsSuccessorHasSteppedDown() {
    startPair(cluster(4));
    sim.put("/f", 3, 1, BLOCK, "dn1", "dn2", "dn3");
    failOver(Ending.CUT_FROM_LOG);
    second.run().role().become(Role.STANDBY, second.log::cut);
    sim.run(ofMillis(50));

    sim.node("dn1").rot(onlyBlockOf("/f"));
    sim.node("dn1").scan();
    sim.run(SOON);

    assertThat(first.run().role().keeper.status().getRole()).isEqualTo(Role.ACTIVE);
    assertThat(sim.world.history.refusedCommands).isPositive();
    assertThat(sim.holders("/f")).containsExactly("dn2", "dn3");
    sim.namenodes.all().forEach(SimNamenode::mend);
    sim.converge(ofSeconds(30));
  }

  @Test
  void whatADeposedActiveConcludedIsNotCommittedWhenItTakesOverAgain() {
    startPair(cluster(3));
    failOver(Ending.CUT_FROM_LOG);
    // A block that it has not given out makes it take its namespace for an old copy.
    sim.put("/f", 3, 1, BLOCK);
    assertThat(first.run().core.safeMode().isOutOfDate()).isTrue();
    RoleDriver role = first.run().role();
    role.become(Role.STANDBY, () -> {});
    sim.await("it has stepped down", ofSeconds(3), role::isIdleStandby);

    first.log.reconnect();
    sim.namenodes.zkfc.elect(first);

    sim.await("the first serves", SOON, () -> first.run().isServing());
    sim.converge(SOON);
  }

  @Test
  void anActiveThatWakesUpReplacedAnswersNoCallThatWasWaitingForIt() {
    startPair(cluster(3));
    NamenodeRun frozen = first.run();
    CompletableFuture<Boolean> rows = new CompletableFuture<>();
    Reply<Boolean> reply = new Reply<>();
    frozen.serve(namenode -> rows, reply::answer, reply::refuse);

    failOver(Ending.PAUSE);
    frozen.process.resume();
    rows.complete(true);

    assertThatThrownBy(reply::get).hasMessageContaining("still the active");
  }

  @Test
  void aStandbyThatHasYetToHearOfADrainTrimsNoneOfItsCopies() {
    startPair(cluster(5));
    sim.put("/f", 3, 20, BLOCK, "dn1", "dn2", "dn3");
    second.log.lag = 60 * SECOND;

    sim.drain("dn1");
    sim.awaitDecommissioned(ofSeconds(10), "dn1");
    sim.run(ofSeconds(5));
    assertThat(second.run().core.nodes().all()).allMatch(node -> node.isStaying());
    failOver(Ending.KILL);

    sim.converge(SOON);
    assertThat(sim.stateOf("dn1")).isEqualTo(AdminState.DECOMMISSIONED);
    assertThat(sim.deletes()).isEmpty();
    assertThat(sim.copies()).hasSize(20);
  }

  @Test
  void theExcludeListThatOneNamenodeWasGivenBindsTheOther() {
    startPair(cluster(4));
    sim.drain("dn4", "dn5");

    failOver(Ending.POWER_LOSS);
    sim.addNode("/r1");

    sim.awaitDecommissioned(SOON, "dn4", "dn5");
    sim.put("/f", 3, 10, BLOCK);
    assertThat(replicasOn("dn4") + replicasOn("dn5")).isZero();
  }

  @Test
  void reportsThatWaitedOnAStandbyCondemnNoCopyThatWasReplacedSince() {
    startPair(cluster(3));
    second.log.lag = 60 * SECOND;
    sim.put("/f", 3, 1, BLOCK);
    sim.node("dn1").rot(onlyBlockOf("/f"));
    sim.node("dn1").scan();
    sim.converge(SOON);
    assertThat(second.run().core.inspector().report(0).getBlocks()).isZero();
    int orders = sim.copies().size() + sim.deletes().size();

    failOver(Ending.KILL);

    sim.converge(SOON);
    assertThat(sim.copies().size() + sim.deletes().size()).isPositive().isEqualTo(orders);
    assertThat(sim.holders("/f")).hasSize(3);
  }

  @ParameterizedTest
  @EnumSource
  void aDrainGoesOnAcrossAFailoverAndCopiesNoFinishedBlockAgain(Ending ending) {
    startPair(cluster(6));
    sim.put("/f", 3, 200, BLOCK, "dn1", "dn2", "dn3");
    sim.drain("dn1");
    sim.run(SOON);

    failOver(ending);
    List<Long> finished =
        sim.blocksOf("/f").stream().filter(block -> sim.holders(block).size() == 4).toList();
    long tookOverAt = sim.world.events.now();
    sim.awaitDecommissioned(ofSeconds(10), "dn1");

    assertThat(finished).hasSizeBetween(20, 180);
    assertThat(sim.copies())
        .filteredOn(copy -> copy.time() > tookOverAt)
        .extracting(CopyOrder::block)
        .doesNotContainAnyElementsOf(finished);
    assertThat(sim.blocksOf("/f")).allMatch(block -> sim.holders(block).size() == 4);
    assertThat(sim.deletes()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = "ACKNOWLEDGED", mode = EnumSource.Mode.EXCLUDE)
  void aCommandWhoseAppendFailedTakesEffectWhenItIsRepeated(Fate fate) {
    startPair(cluster(4));
    sim.put("/f", 3, 5, BLOCK, "dn1", "dn2", "dn3");
    first.log.nextAppend = fate;

    sim.drain("dn1");

    sim.awaitDecommissioned(SOON, "dn1");
    assertThat(sim.namenodes.failovers()).isOne();
    assertThat(sim.copies()).hasSize(5);
  }
}
