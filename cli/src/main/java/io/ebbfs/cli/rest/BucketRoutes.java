package io.ebbfs.cli.rest;

import io.ebbfs.cli.bucket.BucketsJson;
import io.ebbfs.cli.mirror.MirrorsJson;
import java.util.List;

/** Buckets and their mirrors. */
final class BucketRoutes {
  static final List<Route> ALL =
      List.of(
          Route.get(
              "/buckets", (input, cluster) -> new BucketsJson(cluster.admin().buckets().list())),
          Route.get(
              "/mirrors",
              (input, cluster) -> new MirrorsJson(cluster.admin().mirrors().status("", ""))));

  private BucketRoutes() {}
}
