package io.ebbfs.namenode.nodes;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.ebbfs.common.BlockId;
import io.ebbfs.proto.Policy;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A directory's policy. It deals each replica of a block to a pool by a hash of the block's id, so
 * a block can be judged on its own, and a change of weights moves only the difference.
 */
public record PoolPolicy(ImmutableMap<String, Integer> weights, boolean strict) {
  public static PoolPolicy of(Policy policy) {
    return new PoolPolicy(
        policy.getSharesList().stream()
            .collect(toImmutableMap(Policy.Share::getPool, Policy.Share::getWeight)),
        policy.getStrict());
  }

  public boolean names(String pool) {
    return weights.containsKey(pool);
  }

  public boolean allows(Datanode node) {
    return !strict || names(node.pool());
  }

  /** The pools that have fewer of these copies than they were dealt. */
  public Set<String> lacking(BlockId block, int replication, List<Datanode> holders) {
    return Multisets.difference(deal(block, replication), poolsOf(holders)).elementSet();
  }

  /** The pools that have more of these copies than they were dealt. */
  public Set<String> exceeding(BlockId block, int replication, List<Datanode> holders) {
    return Multisets.difference(poolsOf(holders), deal(block, replication)).elementSet();
  }

  private static Multiset<String> poolsOf(List<Datanode> holders) {
    Multiset<String> pools = LinkedHashMultiset.create();
    holders.forEach(node -> pools.add(node.pool()));
    return pools;
  }

  private Multiset<String> deal(BlockId block, int replication) {
    Multiset<String> pools = LinkedHashMultiset.create();
    for (int replica = 0; replica < replication; replica++) {
      pools.add(winner(HashCommon.murmurHash3(block.value()) + replica));
    }
    return pools;
  }

  /** Rendezvous hashing: the first of exponential clocks wins in proportion to its rate. */
  private String winner(long replica) {
    String winner = "";
    double earliest = Double.POSITIVE_INFINITY;
    for (Map.Entry<String, Integer> pool : weights.entrySet()) {
      long hash =
          HashCommon.murmurHash3(HashCommon.murmurHash3(replica) + pool.getKey().hashCode());
      double uniform = ((hash >>> 11) + 1) * 0x1.0p-53;
      double time = -StrictMath.log(uniform) / pool.getValue();
      if (time < earliest) {
        earliest = time;
        winner = pool.getKey();
      }
    }
    return winner;
  }
}
