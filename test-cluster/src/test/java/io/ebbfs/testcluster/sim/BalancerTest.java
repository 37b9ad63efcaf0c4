package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Simulation.MIB;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BalancerTest extends Story {
  private static final int DISK_BLOCKS = 500;

  /** Six nodes that are 60% full, on two racks. */
  private void fillCluster(String... pools) {
    sim = cluster(6).racks(2).pools(pools).disks(1, DISK_BLOCKS * MIB).start();
    sim.put("/f", 3, 600, MIB);
  }

  private void addNodes(String pool, String... racks) {
    Stream.of(racks).forEach(rack -> sim.addNode(rack, pool));
    sim.settle();
  }

  private void assertEven(double points) {
    double mean = 1800.0 / sim.world.nodes().size();
    assertThat(sim.world.nodes())
        .allSatisfy(
            node ->
                assertThat((double) replicasOn(node.name))
                    .isCloseTo(mean, within(points / 100 * DISK_BLOCKS)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itEvensOutFillKeepsRacksAndMovesNoBlockTwice(boolean namenodeRestarts) {
    fillCluster("a");
    addNodes("a", "/r1", "/r1", "/r2");

    sim.await(sim.operator.balance(2));
    sim.run(ofMillis(500));
    if (namenodeRestarts) {
      sim.namenode.restart();
    }
    sim.converge(ofSeconds(20));

    assertEven(2);
    int arrived = Stream.of("dn7", "dn8", "dn9").mapToInt(this::replicasOn).sum();
    assertThat(sim.deletes()).hasSizeBetween(arrived, arrived + (namenodeRestarts ? 30 : 0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itEndsWhenAPolicyLeavesNoMoveThatHelps(boolean strict) {
    fillCluster("a");
    sim.await(sim.operator.setPolicy("/", strict, Map.of("a", 1)));
    sim.converge(SOON);
    addNodes("b", "/r1", "/r2");

    sim.await(sim.operator.balance(2));

    sim.converge(SOON);
    assertThat(sim.copies()).isEmpty();
    assertThat(sim.monitor().inspector().balancer().getUnbalancedList()).contains("dn7", "dn8");
  }

  @Test
  void itEndsWhenBlocksAreTooLargeToHelp() {
    sim = cluster(2).disks(1, 10 * BLOCK).start();
    sim.put("/f", 1, 3, BLOCK, "dn1");

    sim.await(sim.operator.balance(0.1));

    sim.converge(SOON);
    assertThat(sim.copies()).hasSize(1);
  }

  @Test
  void itStandsBackDuringADrainAndGoesOnAfterIt() {
    fillCluster("a");
    addNodes("a", "/r1", "/r2", "/r1");
    sim.await(sim.operator.balance(2));
    sim.run(ofMillis(200));

    start(drainOf("dn1").setLimit(20 * MIB));
    sim.run(ofSeconds(1));
    int ordered = sim.copies().size();
    sim.run(ofSeconds(5));

    assertThat(sim.monitor().inspector().balancer().getWaitingFor()).contains("dn1");
    assertThat(sim.copies().subList(ordered, sim.copies().size()))
        .isNotEmpty()
        .allMatch(copy -> sim.holders(copy.block()).contains("dn1"));
    sim.converge(ofSeconds(30));
    assertThat(sim.monitor().inspector().balancer().getUnbalancedList()).isEmpty();
  }
}
