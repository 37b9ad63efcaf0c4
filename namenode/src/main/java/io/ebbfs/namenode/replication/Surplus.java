package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.PoolPolicy;
import io.ebbfs.namenode.nodes.Topology;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which replica of a block can go. The same state always gives the same answer. */
final class Surplus {
  private static final Comparator<Replica> FULLEST_FIRST =
      Comparator.<Replica>comparingDouble(replica -> -replica.disk().fill())
          .thenComparingInt(replica -> replica.disk().index());

  private Surplus() {}

  /** Of those that can go, that of {@code movedFrom} is first, and then one in the wrong pool. */
  static @Nullable Replica victim(
      Block block, Health health, Topology topology, @Nullable Datanode movedFrom) {
    if (health.isSafe()) {
      for (Replica replica : block.replicas()) {
        if (replica.state() == Replica.State.BAD
            && replica.node().isStaying()
            && replica.node().isLive()) {
          return replica;
        }
      }
    }
    if (health.vouched().copies() <= block.replication()) {
      return null;
    }
    List<Datanode> holders = block.holders(Standing.VOUCHED);
    PoolPolicy policy = topology.policy(block.terms().policy());
    List<Datanode> allowed =
        policy == null ? holders : holders.stream().filter(policy::allows).toList();
    Set<String> exceeding =
        policy == null ? Set.of() : policy.exceeding(block.id(), block.replication(), holders);
    return block.replicas().stream()
        .filter(replica -> canSpare(holders, replica.node(), block, health))
        // Or a copy would be made in the policy's pools, and trimmed, without end.
        .filter(
            replica ->
                !allowed.contains(replica.node())
                    || canSpare(allowed, replica.node(), block, health))
        .min(
            Comparator.<Replica, Boolean>comparing(replica -> !replica.node().equals(movedFrom))
                .thenComparing(replica -> !exceeding.contains(replica.node().pool()))
                .thenComparing(FULLEST_FIRST))
        .orElse(null);
  }

  private static boolean canSpare(
      List<Datanode> holders, Datanode one, Block block, Health health) {
    List<Datanode> rest = new ArrayList<>(holders);
    int racks = Math.min(health.required().racks(), Spread.over(holders).racks());
    return rest.remove(one) && Spread.over(rest).meets(new Spread(block.replication(), racks));
  }
}
