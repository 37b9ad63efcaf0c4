package io.ebbfs.namenode.replication;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.ebbfs.proto.rows.DrainRow;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The limit on all planned moves together, and that of each request for drains. */
final class Throttles {
  private record Limit(long request, long bytesPerSecond) {
    static Limit of(Drain drain) {
      DrainRow row = drain.node.row().getDrain();
      return new Limit(row.getRequest(), row.getLimit());
    }
  }

  private final Map<Limit, Throttle> byRequest = new HashMap<>();
  private final MonitorTime time;
  private Pacing cluster = Pacing.NONE;
  private long refilledAt;

  Throttles(MonitorTime time) {
    this.time = time;
  }

  /** 0 is no limit. */
  void limitCluster(long bytesPerSecond) {
    if (bytesPerSecond != cluster.bytesPerSecond()) {
      cluster.throttles().forEach(Throttle::retire);
      cluster = bytesPerSecond == 0 ? Pacing.NONE : Pacing.NONE.and(new Throttle(bytesPerSecond));
    }
  }

  Pacing forOtherMoves() {
    return cluster;
  }

  /**
   * Null if the evacuations among these drains are all paused. Each needs all of the block's
   * copies, so the most generous decides: one request's pause or limit holds up no other.
   */
  @Nullable Pacing forEvacuating(List<Drain> drains) {
    Limit best = null;
    for (Drain drain : drains) {
      if (drain.isEvacuation() && !drain.isPaused()) {
        Limit limit = Limit.of(drain);
        if (limit.bytesPerSecond() == 0) {
          return cluster;
        }
        best = best == null || limit.bytesPerSecond() > best.bytesPerSecond() ? limit : best;
      }
    }
    return best == null
        ? null
        : cluster.and(
            byRequest.computeIfAbsent(best, limit -> new Throttle(limit.bytesPerSecond())));
  }

  /** Credit comes only here, so that all lanes that wait for it compete by their priority. */
  void tick(Collection<Drain> drains) {
    long elapsed = time.now() - refilledAt;
    refilledAt = time.now();
    if (!byRequest.isEmpty()) {
      Set<Limit> inForce = drains.stream().map(Limit::of).collect(toImmutableSet());
      for (Limit ended : Sets.difference(byRequest.keySet(), inForce).immutableCopy()) {
        requireNonNull(byRequest.remove(ended)).retire();
      }
    }
    byRequest.values().forEach(throttle -> throttle.refill(elapsed));
    cluster.throttles().forEach(throttle -> throttle.refill(elapsed));
  }
}
