package io.ebbfs.testcluster.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.config.Settings;
import io.ebbfs.testcluster.sim.History.DeleteOrder;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CeilingsTest extends Story {
  @Test
  void maxStreamsLimitsWhatEachNodeSendsAtOnce() {
    sim = cluster(4).disks(2, 1000 * BLOCK).set(Settings.MAX_STREAMS, "1").start();
    sim.put("/f", 1, 200, BLOCK, "dn1");
    sim.drain("dn1");
    assertThat(mostPendingIn(ofSeconds(1))).isEqualTo(1);

    sim.namenodes.reconfigure(Settings.MAX_STREAMS, "3");
    assertThat(mostPendingIn(ofSeconds(1))).isEqualTo(3);

    sim.namenodes.reconfigure(Settings.MAX_STREAMS, "");
    assertThat(mostPendingIn(ofSeconds(1))).as("the credit of two disks").isEqualTo(8);

    sim.namenodes.reconfigure(Settings.MAX_STREAMS, "2");
    sim.run(ofSeconds(1));
    assertThat(mostPendingIn(ofSeconds(1))).isEqualTo(2);
    sim.converge(ofSeconds(20));
  }

  private long mostPendingIn(Duration span) {
    long most = 0;
    for (long millis = 0; millis < span.toMillis(); millis += 5) {
      sim.run(ofMillis(5));
      most = Math.max(most, sim.report().getPendingReplications());
    }
    return most;
  }

  @Test
  void theWorkMultiplierLimitsTheCopiesBegunInAnIteration() {
    sim = cluster(4).set(Settings.WORK_MULTIPLIER, "2").start();
    sim.put("/f", 1, 500, 64 << 10, "dn1");
    sim.drain("dn1");
    sim.run(ofSeconds(3));
    assertThat(copiesInTwoIterations()).isEqualTo(2 * 2 * 4);

    sim.namenodes.reconfigure(Settings.WORK_MULTIPLIER, "10");
    sim.run(ofSeconds(3));
    assertThat(copiesInTwoIterations()).isEqualTo(2 * 10 * 4);

    sim.namenodes.reconfigure(Settings.WORK_MULTIPLIER, "");
    sim.awaitDecommissioned(ofMillis(500), "dn1");
  }

  private int copiesInTwoIterations() {
    int before = sim.copies().size();
    sim.run(ofSeconds(6));
    return sim.copies().size() - before;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theInvalidateShareLimitsTheNodesThatDeleteInAnIteration(boolean trims) {
    sim = cluster(10).set(Settings.INVALIDATE_SHARE, "0.2").start();
    sim.put("/f", 3, 200, 64 << 10);

    if (trims) {
      sim.client.setReplication("/f", 1);
    } else {
      sim.client.delete("/f");
    }
    sim.run(ofSeconds(1));
    assertThat(nodesToldToDelete()).isEqualTo(2);
    sim.run(ofSeconds(3));
    assertThat(nodesToldToDelete()).isBetween(3L, 4L);

    sim.namenodes.reconfigure(Settings.INVALIDATE_SHARE, "");
    sim.converge(ofMillis(500));
  }

  private long nodesToldToDelete() {
    return sim.deletes().stream().map(DeleteOrder::node).distinct().count();
  }

  @Test
  void thePendingTimeoutHandsASilentCopyToAnotherHolder() {
    sim = cluster(4).set(Settings.PENDING_TIMEOUT, "20s").start();
    sim.put("/first", 2, 8, BLOCK, "dn1", "dn2");
    sim.put("/second", 2, 8, BLOCK, "dn1", "dn2");
    sim.node("dn1").ignoresTransfers = true;
    sim.client.setReplication("/first", 3);
    sim.run(ofSeconds(19));
    assertThat(sim.monitor().tally().copiesTimedOut.sum()).isZero();
    sim.converge(ofSeconds(3));

    sim.namenodes.reconfigure(Settings.PENDING_TIMEOUT, "");
    sim.client.setReplication("/second", 3);
    sim.run(ofMinutes(4));
    assertThat(sim.report().getPendingReplications()).isPositive();

    sim.namenodes.reconfigure(Settings.PENDING_TIMEOUT, "1m");
    sim.converge(SOON);
  }
}
