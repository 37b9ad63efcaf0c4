package io.ebbfs.namenode.placement;

import io.ebbfs.namenode.nodes.Pool;
import io.ebbfs.namenode.nodes.PoolPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Which pools a replica is offered to, and in what order. */
final class PoolChoice {
  private PoolChoice() {}

  /** Groups of pools, best first. A group is tried only if no earlier one could ever take it. */
  static List<List<Pool>> tiers(List<Pool> pools, @Nullable PoolPolicy policy, Request request) {
    if (policy == null && pools.size() == 1) {
      return List.of(pools);
    }
    Set<String> lacking =
        policy == null
            ? Set.of()
            : policy.lacking(request.block(), request.terms().replication(), request.keepers());
    Map<Integer, List<Pool>> byRank = new TreeMap<>();
    for (Pool pool : pools) {
      int rank;
      if (policy != null && policy.names(pool.name())) {
        rank = lacking.contains(pool.name()) ? 0 : 1;
      } else if (policy != null && policy.strict()) {
        continue;
      } else {
        rank = pool.weight() > 0 ? 2 : 3;
      }
      byRank.computeIfAbsent(rank, unused -> new ArrayList<>()).add(pool);
    }
    return List.copyOf(byRank.values());
  }

  /** Takes one out of the list, so that each node's chance goes by its pool's weight. */
  static Pool draw(List<Pool> pools, RandomGenerator random) {
    if (pools.size() == 1) {
      return pools.remove(0);
    }
    long ticket = random.nextLong(pools.stream().mapToLong(PoolChoice::tickets).sum());
    int drawn = 0;
    while ((ticket -= tickets(pools.get(drawn))) >= 0) {
      drawn++;
    }
    return pools.remove(drawn);
  }

  private static long tickets(Pool pool) {
    return (long) Math.max(1, pool.weight()) * pool.targets().size();
  }
}
