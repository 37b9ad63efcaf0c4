package io.ebbfs.testcluster.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CampaignTest {
  private static final int SEEDS = 200;

  @Test
  void randomFaultsBreakNoPromiseAndTheClusterConvergesOnceTheyStop() {
    Totals totals = new Totals();
    for (long seed = 1; seed <= SEEDS; seed++) {
      try {
        totals.add(Campaign.run(seed, null));
      } catch (Violation violation) {
        throw new AssertionError(Simulate.failureOf(seed, violation), violation);
      }
    }

    assertThat(Totals.Count.values()).allMatch(what -> totals.of(what) > SEEDS / 5);
  }

  @Test
  void aCheckThatFailsAsTheLastStepFailsTheRun() {
    Simulation sim = Simulation.seed(1).nodes(3).start();
    sim.world.events.require(false, Check.CONVERGENCE, "it moves again");

    assertThatThrownBy(sim::close).isInstanceOf(Violation.class).hasMessageContaining("again");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void theSameSeedGivesTheSameTrace(long seed) {
    assertThat(traceOf(seed)).isEqualTo(traceOf(seed)).isNotEqualTo(traceOf(seed + 1));
  }

  private static List<String> traceOf(long seed) {
    List<String> trace = new ArrayList<>();
    Campaign.run(seed, trace::add);
    return trace;
  }
}
