package io.ebbfs.namenode.replication;

import com.google.common.collect.ImmutableList;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.nodes.Pool;
import io.ebbfs.namenode.placement.Credit;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The targets that have credit for a copy. A drain at full speed leaves only a few, and finding
 * them among all nodes would make each copy cost more in a larger cluster.
 */
final class FreeTargets {
  private final NodeTable nodes;
  private final Map<Datanode, Integer> positions = new HashMap<>();
  private final BitSet free = new BitSet();
  private ImmutableList<Datanode> targets = ImmutableList.of();

  FreeTargets(NodeTable nodes) {
    this.nodes = nodes;
  }

  Credit forCopy(boolean limited) {
    return new Credit() {
      @Override
      public boolean isOn(Disk disk) {
        return disk.receiving().hasCredit(limited);
      }

      @Override
      public List<Datanode> worthAsking(Pool pool) {
        followNodeTable();
        return free.stream()
            .mapToObj(targets::get)
            .filter(node -> node.pool().equals(pool.name()))
            .toList();
      }
    };
  }

  boolean isEmpty() {
    followNodeTable();
    return free.isEmpty();
  }

  /** A copy to the node has begun or ended. */
  void loadChanged(Datanode node) {
    Integer position = positions.get(node);
    if (position != null) {
      // No disk has credit for a copy under a limit and none for one without.
      free.set(position, node.disks().stream().anyMatch(disk -> disk.receiving().hasCredit(false)));
    }
  }

  /** Any change to a node or its disks gives the table a new list. */
  @SuppressWarnings("ReferenceEquality")
  private void followNodeTable() {
    if (targets != nodes.targets()) {
      targets = nodes.targets();
      positions.clear();
      free.clear();
      for (Datanode node : targets) {
        positions.put(node, positions.size());
        loadChanged(node);
      }
    }
  }
}
