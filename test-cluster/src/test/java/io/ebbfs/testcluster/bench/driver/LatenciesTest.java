package io.ebbfs.testcluster.bench.driver;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LatenciesTest {
  private final Latencies latencies = new Latencies();

  @Test
  void percentilesAreByNearestRank() {
    for (long seconds = 200; seconds >= 1; seconds--) {
      latencies.add(seconds * 1_000_000_000);
    }
    assertThat(latencies.summary()).containsExactly(200.0, 100.0, 198.0, 200.0);
  }

  @Test
  void ofFewCallsTheSlowestIsTheP99() {
    latencies.add(3_000_000_000L);
    latencies.add(1_000_000_000L);
    assertThat(latencies.summary()).containsExactly(2.0, 1.0, 3.0, 3.0);
  }
}
