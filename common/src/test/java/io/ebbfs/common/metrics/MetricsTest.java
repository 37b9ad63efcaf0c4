package io.ebbfs.common.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MetricsTest {
  @Test
  void aDurationCountsInTheFirstBucketThatItDoesNotExceed() {
    Latencies latencies = new Latencies();
    for (long nanos : new long[] {0, 100_000, 101_000, 3_600_000_000_000L}) {
      latencies.record(nanos);
    }

    Latencies.Counts counts = latencies.counts();
    assertThat(counts.buckets().toArray()).startsWith(2, 1, 0).endsWith(0, 1);
    assertThat(counts.totalSeconds()).isEqualTo(3600.000201);
  }

  @Test
  void thePartsOfADaemonAddUpTheirCounts() {
    MetricRegistry part = new MetricRegistry();
    part.counter("restarts").inc(2);
    MetricRegistry daemon = new MetricRegistry();
    daemon.counter("restarts").inc();
    daemon.registerGauge("part", () -> Readings.of(part));

    assertThat(Readings.of(daemon).numbers()).isEqualTo(Map.of("restarts", Map.of(Map.of(), 3.0)));
  }
}
