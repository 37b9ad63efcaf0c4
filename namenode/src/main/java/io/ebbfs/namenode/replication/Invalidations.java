package io.ebbfs.namenode.replication;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.Command.Action;
import it.unimi.dsi.fastutil.longs.LongLinkedOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Deletes that are decided and not yet answered. They last as long as a node's session: the next
 * session's full report shows which replicas are still there, and those are judged afresh.
 */
final class Invalidations {
  private static final int MAX_UNANSWERED = 4096;

  private static final class Backlog {
    final LongLinkedOpenHashSet queued = new LongLinkedOpenHashSet();
    final LongSet sent = new LongOpenHashSet();

    int size() {
      return queued.size() + sent.size();
    }
  }

  private final Map<Datanode, Backlog> byNode = new HashMap<>();
  private final Set<Datanode> sendable = new LinkedHashSet<>();
  private final Set<Datanode> servedThisIteration = new HashSet<>();
  private final Sessions sessions;

  Invalidations(Sessions sessions) {
    this.sessions = sessions;
  }

  void add(Datanode node, BlockId block) {
    if (sessions.of(node) != null && !isOutstanding(node, block)) {
      byNode.computeIfAbsent(node, unused -> new Backlog()).queued.add(block.value());
      sendable.add(node);
    }
  }

  boolean isOutstanding(Datanode node, BlockId block) {
    Backlog backlog = byNode.get(node);
    return backlog != null
        && (backlog.queued.contains(block.value()) || backlog.sent.contains(block.value()));
  }

  void answered(Datanode node, BlockId block) {
    Backlog backlog = byNode.get(node);
    if (backlog == null) {
      return;
    }
    backlog.queued.remove(block.value());
    backlog.sent.remove(block.value());
    if (backlog.size() == 0) {
      forget(node);
    } else if (!backlog.queued.isEmpty()) {
      sendable.add(node);
    }
  }

  void forget(Datanode node) {
    byNode.remove(node);
    sendable.remove(node);
  }

  long size() {
    return byNode.values().stream().mapToLong(Backlog::size).sum();
  }

  void newIteration() {
    servedThisIteration.clear();
  }

  /** Sends what the nodes have room for, to at most {@code maxNodes} of them in an iteration. */
  void send(long maxNodes) {
    for (Iterator<Datanode> waiting = sendable.iterator(); waiting.hasNext(); ) {
      Datanode node = waiting.next();
      if (servedThisIteration.contains(node) || servedThisIteration.size() < maxNodes) {
        servedThisIteration.add(node);
        waiting.remove();
        Backlog backlog = byNode.get(node);
        while (backlog != null
            && !backlog.queued.isEmpty()
            && backlog.sent.size() < MAX_UNANSWERED) {
          long block = backlog.queued.removeFirstLong();
          backlog.sent.add(block);
          sessions.tell(node, Action.DNA_INVALIDATE, block);
        }
      }
    }
  }
}
