package io.ebbfs.namenode.nodes;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import io.ebbfs.proto.NodeAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The facts about a cluster that decide what a block needs.
 *
 * @param nodes the eligible ones: NORMAL, not dead, and in a pool that is not pending
 * @param racks the racks of those nodes
 * @param strictRacks for each strict policy whose pools have such nodes, their racks up to 2
 */
public record Topology(
    int nodes,
    int racks,
    int defaultReplication,
    ImmutableMap<Integer, PoolPolicy> policies,
    ImmutableMap<Integer, Integer> strictRacks) {

  /** No block needs more. */
  private static final int RACKS = 2;

  public static Topology of(
      List<NodeAddress> eligible, Map<Integer, PoolPolicy> policies, int defaultReplication) {
    SetMultimap<String, String> racksByPool = MultimapBuilder.hashKeys().hashSetValues().build();
    eligible.forEach(node -> racksByPool.put(Pool.nameOf(node), node.getRack()));
    ImmutableMap.Builder<Integer, Integer> strictRacks = ImmutableMap.builder();
    policies.forEach(
        (id, policy) -> {
          long racks =
              policy.weights().keySet().stream()
                  .flatMap(pool -> racksByPool.get(pool).stream().limit(RACKS))
                  .distinct()
                  .count();
          if (policy.strict() && racks > 0) {
            strictRacks.put(id, (int) Math.min(RACKS, racks));
          }
        });
    return new Topology(
        eligible.size(),
        Set.copyOf(racksByPool.values()).size(),
        defaultReplication,
        ImmutableMap.copyOf(policies),
        strictRacks.buildOrThrow());
  }

  /** Null for 0, and for a policy that has been unset. */
  public @Nullable PoolPolicy policy(int id) {
    return id == 0 ? null : policies.get(id);
  }

  /** A replication above both the default and the cluster's size asks only for the larger. */
  public int requiredCopies(int replication) {
    return Math.min(replication, Math.max(defaultReplication, nodes));
  }

  public int requiredRacks(int replication, int policy) {
    Integer inPools = policy == 0 ? null : strictRacks.get(policy);
    return Math.min(RACKS, Math.min(replication, inPools == null ? racks : inPools));
  }
}
