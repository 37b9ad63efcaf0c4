package io.ebbfs.testcluster.sim;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.Verdict.Answer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MaintenanceTest extends Story {
  private void enterMaintenance(Duration window, String... names) {
    sim.await(sim.operator.maintain(window, names));
    Stream.of(names).forEach(name -> awaitState(name, AdminState.IN_MAINTENANCE, ofSeconds(5)));
  }

  @ParameterizedTest
  @CsvSource({"3, false", "3, true", "2, false", "2, true", "1, false", "1, true"})
  void aNodeCanBeOffForItsWindowWithNoNeedlessCopyAndServesAgain(
      int replication, boolean namenodeRestarts) {
    sim = cluster(5).start();
    String[] holders = List.of("dn1", "dn2", "dn3").subList(0, replication).toArray(String[]::new);
    sim.put("/f", replication, 10, BLOCK, holders);
    enterMaintenance(ofMinutes(20), "dn1");

    sim.node("dn1").cutPower();
    awaitDead("dn1");
    if (namenodeRestarts) {
      sim.namenode.restart();
    }
    sim.run(ofMinutes(5));
    sim.node("dn1").start();
    awaitState("dn1", AdminState.NORMAL, ofMinutes(6));
    sim.converge(SOON);

    assertThat(sim.copies())
        .as("only an only copy needs another")
        .hasSize(replication == 1 ? 10 : 0);
    sim.put("/new", 1, 1, BLOCK, "dn1");
    assertThat(sim.holders("/new")).containsExactly("dn1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNodeThatIsStillAwayWhenItsWindowEndsIsRepairedAroundAtOnce(boolean namenodeRestarts) {
    sim = cluster(5).start();
    sim.put("/f", 3, 10, BLOCK, "dn1", "dn2", "dn3");
    enterMaintenance(ofMinutes(1), "dn1");
    sim.node("dn1").destroy();
    if (namenodeRestarts) {
      sim.namenode.restart();
    }
    sim.run(ofSeconds(59));
    assertThat(sim.copies()).isEmpty();

    sim.converge(ofSeconds(3));

    assertThat(sim.copies()).hasSize(10);
  }

  @Test
  void aHostsFileOpensAWindowToo() {
    sim = cluster(4).start();
    sim.operator.listForMaintenance("dn1", ofSeconds(30));

    sim.await(sim.operator.refresh(false));

    awaitState("dn1", AdminState.IN_MAINTENANCE, SOON);
    awaitState("dn1", AdminState.NORMAL, ofSeconds(31));
  }

  @Test
  void twoHoldersEnterOnlyOnceTheBlockHasTwoCopiesElsewhere() {
    sim = cluster(5).start();
    sim.put("/f", 3, 10, BLOCK, "dn1", "dn2", "dn3");

    enterMaintenance(ofSeconds(10), "dn1", "dn2");

    assertThat(sim.copies()).hasSize(10);
    sim.converge(ofSeconds(12));
  }

  @Test
  void aCopyInMaintenanceJustifiesNoTrimAndNoProof() {
    sim = cluster(5).start();
    sim.put("/trimmed", 3, 5, BLOCK, "dn1", "dn4", "dn5");
    sim.put("/drained", 3, 5, BLOCK, "dn1", "dn2", "dn3");
    enterMaintenance(ofHours(1), "dn1");

    sim.client.setReplication("/trimmed", 2);
    start(drainOf("dn2"));
    sim.awaitDecommissioned(SOON, "dn2");

    assertThat(sim.deletes()).isEmpty();
    assertThat(sim.holders("/drained")).hasSize(5);
  }

  @Test
  void aLossDuringTheWindowIsRepairedBeforeTheCopiesThatMaintenanceWants() {
    sim = cluster(5).start();
    sim.put("/planned", 1, 200, BLOCK, "dn1");
    sim.put("/lost", 2, 10, BLOCK, "dn1", "dn2");
    sim.await(sim.operator.maintain(ofHours(1), "dn1"));

    sim.node("dn2").failDisk(sim.node("dn2").storage.disks.get(0));

    sim.await(
        "/lost is whole",
        SOON,
        () -> sim.blocksOf("/lost").stream().allMatch(block -> sim.holders(block).size() == 2));
    assertThat(sim.progressOf("dn1").left().blocks()).isGreaterThan(180);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theRackOfAHolderThatIsOffCountsAndAnotherHolderCanBeDrained(boolean namenodeRestarts) {
    sim = cluster(8).racks(2).start();
    sim.put("/f", 3, 10, BLOCK, "dn1", "dn3", "dn2");
    enterMaintenance(ofHours(1), "dn2");
    sim.node("dn2").kill();
    awaitDead("dn2");
    if (namenodeRestarts) {
      sim.namenode.restart();
    }
    sim.run(SOON);
    assertThat(sim.copies()).isEmpty();

    start(drainOf("dn1"));

    sim.awaitDecommissioned(ofSeconds(5), "dn1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatWasLostDuringMaintenanceCountsForNothingAfterIt(boolean drained) {
    sim = cluster(4).start();
    sim.put("/f", 2, 1, BLOCK, "dn1", "dn2");
    enterMaintenance(ofHours(1), "dn1");
    sim.node("dn1").emptyDisks();
    sim.namenodes.holdSafeMode(true);

    if (drained) {
      start(drainOf("dn1"));
    } else {
      control(Action.CANCEL, "dn1");
    }

    assertThat(sim.await(sim.operator.okToStop(nodes("dn2"))).answer()).isEqualTo(Answer.NO);
  }

  @Test
  void aRollingRestartUnderWritesCopiesNothingAndFailsNoWrite() {
    sim = cluster(6).racks(2).start();
    sim.put("/f", 3, 60, BLOCK);

    for (SimNode node : sim.world.nodes()) {
      enterMaintenance(ofMinutes(10), node.name);
      node.kill();
      sim.put("/while-" + node.name, 3, 5, BLOCK);
      sim.run(ofMinutes(1));
      node.start();
      awaitReported(node.name);
      control(Action.CANCEL, node.name);
    }

    sim.converge(SOON);
    assertThat(sim.copies()).isEmpty();
    assertThat(sim.deletes()).isEmpty();
  }
}
