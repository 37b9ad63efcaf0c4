package io.ebbfs.namenode.replication;

import com.google.common.collect.Streams;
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
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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
  private final Set<Datanode> restingThisIteration = new HashSet<>();
  private final Sessions sessions;
  private long maxNodes;

  Invalidations(Sessions sessions) {
    this.sessions = sessions;
  }

  /** Queues the delete of a block that no file has, which stays right however long it waits. */
  void add(Datanode node, BlockId block) {
    if (sessions.of(node) != null && !isOutstanding(node, block)) {
      backlogOf(node).queued.add(block.value());
      sendable.add(node);
    }
  }

  boolean isOutstanding(Datanode node, BlockId block) {
    Backlog backlog = byNode.get(node);
    return backlog != null
        && (backlog.queued.contains(block.value()) || backlog.sent.contains(block.value()));
  }

  List<BlockId> sentTo(Datanode node) {
    Backlog backlog = byNode.get(node);
    return backlog == null ? List.of() : backlog.sent.longStream().mapToObj(BlockId::new).toList();
  }

  /** From the head of the queue if {@code after} is null or has left it. */
  List<BlockId> queuedAfter(Datanode node, @Nullable BlockId after, int limit) {
    Backlog backlog = byNode.get(node);
    if (backlog == null) {
      return List.of();
    }
    Iterator<Long> ids =
        after != null && backlog.queued.contains(after.value())
            ? backlog.queued.iterator(after.value())
            : backlog.queued.iterator();
    return Streams.stream(ids).limit(limit).map(BlockId::new).toList();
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

  /** What made the node drop a delete, such as a full disk, would make it drop the next at once. */
  void dropped(Datanode node, BlockId block) {
    answered(node, block);
    restingThisIteration.add(node);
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
    restingThisIteration.clear();
  }

  /** Sets how many nodes may be sent deletes in one iteration. */
  void limitTo(long nodes) {
    maxNodes = nodes;
  }

  /** Sends what the nodes have room for. */
  void sendQueued() {
    for (Iterator<Datanode> waiting = sendable.iterator(); waiting.hasNext(); ) {
      Datanode node = waiting.next();
      if (mayServe(node)) {
        waiting.remove();
        Backlog backlog = backlogOf(node);
        while (!backlog.queued.isEmpty() && backlog.sent.size() < MAX_UNANSWERED) {
          send(node, backlog, backlog.queued.removeFirstLong());
        }
      }
    }
  }

  /** For a delete that must not wait in a queue. Returns false if the node can take none now. */
  boolean sendNow(Datanode node, BlockId block) {
    boolean room = mayServe(node) && backlogOf(node).sent.size() < MAX_UNANSWERED;
    if (room) {
      send(node, backlogOf(node), block.value());
    }
    return room;
  }

  private boolean mayServe(Datanode node) {
    return !restingThisIteration.contains(node)
        && (servedThisIteration.size() < maxNodes || servedThisIteration.contains(node));
  }

  private void send(Datanode node, Backlog backlog, long block) {
    servedThisIteration.add(node);
    backlog.sent.add(block);
    sessions.tell(node, Action.DNA_INVALIDATE, block);
  }

  private Backlog backlogOf(Datanode node) {
    return byNode.computeIfAbsent(node, unused -> new Backlog());
  }
}
