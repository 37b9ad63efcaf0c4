package io.ebbfs.common.security;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.ClusterRoute;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Carries what a client must know of a cluster to hosts that do not have its conf directory. */
public final class Routes {
  private Routes() {}

  public static ClusterRoute to(Config cluster) throws EbbException {
    boolean hasAuthorities = Files.exists(cluster.get(Settings.TLS_AUTHORITIES));
    return ClusterRoute.newBuilder()
        .setPair(cluster.text(Settings.HA_NAMENODES))
        .setAddress(cluster.text(Settings.NAMENODE_ADDRESS))
        .setTls(cluster.text(Settings.TLS))
        .setAuthorities(hasAuthorities ? Pem.text(Tls.authorities(cluster).toArray()) : "")
        .build();
  }

  public static Config follow(ClusterRoute route) throws EbbException {
    Config config =
        Config.of(
            Path.of(""),
            Map.of(
                Settings.HA_NAMENODES.key(), route.getPair(),
                Settings.NAMENODE_ADDRESS.key(), route.getAddress(),
                Settings.TLS.key(), route.getTls()));
    return route.getAuthorities().isEmpty()
        ? config
        : config.trusting(Pem.certificates(route.getAuthorities(), "the other site's ca.pem"));
  }

  /** Of its namenodes, for a person. */
  public static String addresses(ClusterRoute route) {
    return route.getPair().isEmpty() ? route.getAddress() : route.getPair();
  }
}
