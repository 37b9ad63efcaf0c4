package io.ebbfs.namenode.status;

import com.codahale.metrics.CachedGauge;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.Tally;
import io.ebbfs.proto.ClusterReport;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The monitor's counts as metrics. */
public final class MonitorGauges {
  private MonitorGauges() {}

  public static void register(
      MetricRegistry metrics, Tally tally, MonitorInbox monitor, RowStore store) {
    metrics.registerGauge("drains.completed", () -> drainsCompleted(store));
    Map.of(
            "copies.done", tally.copiesDone,
            "copies.bytes", tally.bytesCopied,
            "copies.failed", tally.copiesFailed,
            "copies.timedout", tally.copiesTimedOut,
            "copies.refused.leaving", tally.refusedAsLeaving,
            "copies.refused.full", tally.refusedAsFull,
            "replicas.verified", tally.replicasVerified,
            "audit.findings", tally.auditFindings)
        .forEach((name, count) -> metrics.registerGauge(name, count::sum));
    // One question to the monitor serves a whole scrape.
    Gauge<ClusterReport> report =
        new CachedGauge<>(100, TimeUnit.MILLISECONDS) {
          @Override
          protected ClusterReport loadValue() {
            return monitor.ask(core -> core.inspector().report(System.currentTimeMillis())).join();
          }
        };
    Map.<String, Function<ClusterReport, Long>>of(
            "blocks", ClusterReport::getBlocks,
            "blocks.missing", ClusterReport::getMissingBlocks,
            "replications.needed", ClusterReport::getNeededReplications,
            "replications.pending", ClusterReport::getPendingReplications,
            "deletions.pending", ClusterReport::getPendingDeletions,
            "safemode", seen -> seen.getSafeMode().getOn() ? 1L : 0L)
        .forEach(
            (name, value) -> metrics.registerGauge(name, () -> value.apply(report.getValue())));
  }

  /** In the life of the cluster, so that a restart neither repeats nor forgets one. */
  private static long drainsCompleted(RowStore store) {
    try (Snapshot rows = store.snapshot()) {
      return rows.get(Counter.DRAINS_COMPLETED);
    } catch (EbbException stopping) {
      throw new UncheckedIOException(stopping);
    }
  }
}
