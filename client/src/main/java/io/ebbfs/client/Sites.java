package io.ebbfs.client;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.security.Routes;
import io.ebbfs.proto.ClusterRoute;
import io.ebbfs.proto.LocateResponse;
import java.util.HashMap;
import java.util.Map;

/**
 * The datanodes that a reader is sent to: this cluster's, or those of a site that it mirrors with.
 */
final class Sites implements AutoCloseable {
  private record Other(Channels channels, Datanodes datanodes) {}

  private final Datanodes own;
  private final Map<ClusterRoute, Other> others = new HashMap<>();

  Sites(Datanodes own) {
    this.own = own;
  }

  Datanodes datanodesOf(LocateResponse located) throws EbbException {
    return located.hasPeerRoute() ? at(located.getPeerRoute()) : own;
  }

  private synchronized Datanodes at(ClusterRoute route) throws EbbException {
    Other site = others.get(route);
    if (site == null) {
      // Datanodes see only block tokens, so this client's own never goes there.
      Channels channels = new Channels(Routes.follow(route), () -> "");
      site = new Other(channels, new Datanodes(channels, own.timeout()));
      others.put(route, site);
    }
    return site.datanodes();
  }

  @Override
  public synchronized void close() {
    others.values().forEach(site -> site.channels().close());
  }
}
