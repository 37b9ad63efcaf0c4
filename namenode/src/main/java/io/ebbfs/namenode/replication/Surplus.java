package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Topology;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Which replica of a block can go. The same state always gives the same answer. */
final class Surplus {
  private static final Comparator<Replica> FULLEST_FIRST =
      Comparator.<Replica>comparingDouble(replica -> -replica.disk().fill())
          .thenComparingInt(replica -> replica.disk().index());

  private Surplus() {}

  static @Nullable Replica victim(Block block, Health health, Topology topology) {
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
    Spread kept =
        new Spread(
            block.replication(), Math.min(health.required().racks(), health.vouched().racks()));
    return block.replicas().stream()
        .filter(replica -> replica.standing() == Standing.VOUCHED)
        .filter(
            replica -> Health.of(block.without(replica::equals), topology).vouched().meets(kept))
        .min(FULLEST_FIRST)
        .orElse(null);
  }
}
