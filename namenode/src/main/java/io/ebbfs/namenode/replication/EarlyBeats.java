package io.ebbfs.namenode.replication;

import io.ebbfs.proto.Heartbeat;
import io.ebbfs.proto.ReplicaChange;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Beats that have reached a standby before the edits that they follow from. A node's later beats
 * wait behind them, so its reports are applied in the order in which it made them, and once.
 */
final class EarlyBeats {
  /** A standby that is further behind has the node begin again later. */
  private static final int MAX_FOR_A_NODE = 4096;

  private static final int MAX_REPLICAS_FOR_A_NODE = 200_000;

  private record Early(Heartbeat beat, long highestBlock, int replicas) {}

  private static final class Backlog {
    final Deque<Early> beats = new ArrayDeque<>();
    int replicas;
  }

  private final Map<Link, Backlog> byLink = new LinkedHashMap<>();

  /** Returns false if the node has too many waiting. */
  boolean add(Link link, Heartbeat beat) {
    long highest =
        Stream.concat(beat.getChangesList().stream(), beat.getReport().getReplicasList().stream())
            .mapToLong(ReplicaChange::getBlockId)
            .max()
            .orElse(0);
    Early early =
        new Early(beat, highest, beat.getChangesCount() + beat.getReport().getReplicasCount());
    Backlog backlog = byLink.computeIfAbsent(link, unused -> new Backlog());
    backlog.beats.add(early);
    backlog.replicas += early.replicas();
    return backlog.beats.size() <= MAX_FOR_A_NODE && backlog.replicas <= MAX_REPLICAS_FOR_A_NODE;
  }

  /** Passes on the beats that name no block past this one. */
  void release(long lastBlockId, BiConsumer<Link, Heartbeat> apply) {
    for (Iterator<Map.Entry<Link, Backlog>> each = byLink.entrySet().iterator(); each.hasNext(); ) {
      Map.Entry<Link, Backlog> node = each.next();
      Backlog backlog = node.getValue();
      while (!backlog.beats.isEmpty() && backlog.beats.element().highestBlock() <= lastBlockId) {
        Early early = backlog.beats.remove();
        backlog.replicas -= early.replicas();
        apply.accept(node.getKey(), early.beat());
      }
      if (backlog.beats.isEmpty()) {
        each.remove();
      }
    }
  }

  long replicas() {
    return byLink.values().stream().mapToLong(backlog -> backlog.replicas).sum();
  }

  void forget(Link link) {
    byLink.remove(link);
  }
}
