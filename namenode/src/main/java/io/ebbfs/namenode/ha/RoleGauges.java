package io.ebbfs.namenode.ha;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.proto.RoleStatus.Role;

/** A paired namenode's role and place in the log, as metrics. */
public final class RoleGauges {
  private RoleGauges() {}

  public static void register(MetricRegistry metrics, RoleKeeper keeper, RowStore store) {
    metrics.registerGauge("ha.active", () -> keeper.status().getRole() == Role.ACTIVE ? 1 : 0);
    metrics.registerGauge("ha.lag-millis", () -> keeper.lag().toMillis());
    metrics.registerGauge("ha.log.position", store::logPosition);
  }
}
