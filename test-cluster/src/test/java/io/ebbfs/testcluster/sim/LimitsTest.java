package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Simulation.MIB;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest extends Story {
  private static final String[] THREE = {"dn1", "dn2", "dn3"};

  private void fill(long blockSize, int blocksEach, String... names) {
    Stream.of(names).forEach(name -> sim.put("/" + name, 1, blocksEach, blockSize, name));
  }

  /** By what crosses the wire, in any ten seconds of half a minute. */
  private void assertRate(long bytesPerSecond, String... sources) {
    sim.run(ofSeconds(1));
    for (int i = 0; i < 3; i++) {
      long before = sentBy(sources);
      sim.run(ofSeconds(10));
      assertThat((sentBy(sources) - before) / 10).isCloseTo(bytesPerSecond, withinPercentage(10));
    }
  }

  private long sentBy(String... names) {
    return nodes(names).stream().mapToLong(node -> node.bytesSent).sum();
  }

  @ParameterizedTest
  @CsvSource({
    "65536, 262144, 400, false", "65536, 1048576, 1200, true",
    "134217728, 4194304, 10, false", "134217728, 4194304, 10, true",
    "134217728, 67108864, 100, false", "134217728, 67108864, 100, true"
  })
  void aLimitHoldsOverSeveralNodesAndAfterALiveChange(
      long blockSize, long limit, int blocksEach, boolean forTheCluster) {
    sim = cluster(9).start();
    fill(blockSize, blocksEach, THREE);
    String[] limited = forTheCluster ? new String[0] : THREE;
    sim.await(sim.operator.limit(forTheCluster ? limit : 0));
    start(drainOf(THREE).setLimit(forTheCluster ? 0 : limit));
    assertRate(limit, THREE);

    sim.await(sim.operator.limit(3 * limit, limited));
    assertRate(3 * limit, THREE);
    sim.await(sim.operator.limit(limit / 2, limited));
    assertRate(limit / 2, THREE);
    sim.namenode.restart();
    sim.run(ofSeconds(1));
    assertRate(limit / 2, THREE);

    sim.await(sim.operator.limit(0, limited));
    sim.awaitDecommissioned(ofMillis(blocksEach * blockSize / (90 * MIB / 1000)), THREE);
  }

  @ParameterizedTest
  @ValueSource(longs = {4 << 20, 128 << 20})
  void eachRequestHasItsOwnLimitWithinThatOfTheCluster(long blockSize) {
    sim = cluster(6).start();
    fill(blockSize, (int) (2560 * MIB / blockSize), "dn1", "dn2");
    start(drainOf("dn1").setLimit(2 * MIB));
    start(drainOf("dn2").setLimit(10 * MIB));
    assertRate(2 * MIB, "dn1");
    assertRate(10 * MIB, "dn2");

    sim.await(sim.operator.limit(6 * MIB));

    assertRate(6 * MIB, "dn1", "dn2");
    sim.run(ofMinutes(1));
    assertRate(6 * MIB, "dn1", "dn2");
  }

  @Test
  void aLimitDoesNotSlowAnotherRequestThatSharesItsBlocksAndDisks() {
    sim = cluster(5).start();
    sim.put("/slow", 1, 20, BLOCK, "dn1");
    sim.put("/shared", 2, 20, BLOCK, "dn1", "dn2");
    start(drainOf("dn1").setLimit(1000));
    sim.run(SOON);

    start(drainOf("dn2"));

    sim.awaitDecommissioned(ofMillis(2500), "dn2");
    assertThat(sim.progressOf("dn1").left().blocks()).isEqualTo(20);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noLimitSlowsTheRepairOfRealLoss(boolean forTheCluster) {
    sim = cluster(5).start();
    sim.put("/f", 2, 20, BLOCK, "dn1", "dn2");
    sim.await(sim.operator.limit(forTheCluster ? 1000 : 0));
    start(drainOf("dn1").setLimit(forTheCluster ? 0 : 1000));
    sim.run(SOON);

    sim.node("dn2").failDisk(sim.node("dn2").storage.disks.get(0));

    sim.await(
        "each block has two copies",
        ofMillis(2500),
        () -> sim.blocksOf("/f").stream().allMatch(block -> sim.holders(block).size() >= 2));
  }
}
