package io.ebbfs.namenode.ha;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.namenode.editlog.RowStore;

/** A paired namenode's place in the log, as metrics. */
public final class RoleGauges {
  private RoleGauges() {}

  public static void register(MetricRegistry metrics, RoleKeeper keeper, RowStore store) {
    metrics.registerGauge("ha.lag.seconds", () -> keeper.lag().toMillis() / 1e3);
    metrics.registerGauge("ha.log.position", store::logPosition);
  }
}
