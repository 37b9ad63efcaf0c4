package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The drains in progress, and which of them a block concerns. */
final class Drains {
  private final Map<Datanode, Drain> byNode = new LinkedHashMap<>();
  private final List<Drain> blind = new ArrayList<>();

  /**
   * Starts, ends or restarts the node's drain to match its state. Returns whether a drain that
   * answers for every block began or ended.
   */
  boolean follow(Datanode node, long lastBlockId) {
    Drain before = byNode.get(node);
    boolean waits = node.isLeaving() || node.isEnteringMaintenance();
    // A live node is about to say what it holds, and its proof waits for that. But it cannot say
    // what is on a disk that has failed, which may well be readable again before the wipe.
    boolean isBlind =
        (waits && !node.isBlockListKnown() && !node.isLive())
            || (node.isLeaving() && node.failedDisks() > 0);
    boolean wasBlind = before != null && before.blindUpTo > 0;
    DrainCounts counts = new DrainCounts(startOf(node));
    if (waits
        && before != null
        && before.isEvacuation() == node.isLeaving()
        && before.counts.startedMillis == counts.startedMillis) {
      if (isBlind == wasBlind) {
        return false;
      }
      counts = before.counts;
    }
    byNode.remove(node);
    blind.remove(before);
    if (waits) {
      Drain drain = new Drain(node, isBlind ? Math.max(1, lastBlockId) : 0, counts);
      byNode.put(node, drain);
      if (isBlind) {
        blind.add(drain);
      }
    }
    return isBlind || wasBlind;
  }

  private static long startOf(Datanode node) {
    NodeRow row = node.row();
    return node.isLeaving()
        ? row.getDrain().getStartedMillis()
        : row.getMaintenance().getStartedMillis();
  }

  boolean isBlind(Datanode node) {
    Drain drain = byNode.get(node);
    return drain != null && drain.blindUpTo > 0;
  }

  Collection<Drain> all() {
    return byNode.values();
  }

  @Nullable Drain of(Datanode node) {
    return byNode.get(node);
  }

  List<Drain> concerning(Block block) {
    if (byNode.isEmpty()) {
      return List.of();
    }
    List<Drain> drains = new ArrayList<>(1);
    for (Replica replica : block.replicas()) {
      Drain drain = byNode.get(replica.node());
      if (drain != null) {
        drains.add(drain);
      }
    }
    for (Drain drain : blind) {
      // The pipeline of an open block is journaled, so it is known whatever was reported.
      if (!block.isOpen() && block.id().value() <= drain.blindUpTo && !drains.contains(drain)) {
        drains.add(drain);
      }
    }
    return drains;
  }
}
