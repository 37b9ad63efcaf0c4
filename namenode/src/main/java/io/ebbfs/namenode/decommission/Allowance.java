package io.ebbfs.namenode.decommission;

import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.isEvacuating;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.proto.rows.DrainRow;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * How fast a drain is allowed to go, in bytes a second. What was measured under one allowance says
 * little about the next.
 *
 * @param share its even part of the tighter limit
 * @param most what it could have if the drains that share its limits stood still
 */
record Allowance(double share, double most) {
  static final Allowance STOPPED = new Allowance(0, 0);
  static final Allowance UNLIMITED =
      new Allowance(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);

  /** That of each drain in progress. Entering maintenance is brief, so it is only measured. */
  static Map<NodeId, Allowance> ofAll(Collection<DrainProgress> drains, long clusterLimit) {
    Multiset<Long> requests = HashMultiset.create();
    drains.stream()
        .filter(drain -> isMoving(drain) && isEvacuating(drain.row()))
        .forEach(drain -> requests.add(drain.row().getDrain().getRequest()));
    Map<NodeId, Allowance> allowances = new HashMap<>();
    for (DrainProgress drain : drains) {
      DrainRow row = drain.row().getDrain();
      double own = orUnlimited(row.getLimit());
      double all = orUnlimited(clusterLimit);
      Allowance limited =
          new Allowance(
              Math.min(own / requests.count(row.getRequest()), all / requests.size()),
              Math.min(own, all));
      allowances.put(
          idOf(drain.row()),
          !isMoving(drain) ? STOPPED : isEvacuating(drain.row()) ? limited : UNLIMITED);
    }
    return allowances;
  }

  private static boolean isMoving(DrainProgress drain) {
    long blocked = drain.obstacles().stream().mapToLong(Obstacle::blocks).sum();
    return !drain.row().getDrain().getPaused() && (blocked == 0 || blocked < drain.left().blocks());
  }

  private static double orUnlimited(long limit) {
    return limit == 0 ? Double.POSITIVE_INFINITY : limit;
  }
}
