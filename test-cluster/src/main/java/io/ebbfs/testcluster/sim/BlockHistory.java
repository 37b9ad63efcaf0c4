package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.History.NEVER;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What has really happened to one block. */
final class BlockHistory {
  /** One node's dealings with the block. */
  static final class Stay {
    long firstStoredAt = NEVER;

    /** The most that the node has ever held, closed and synced. */
    long longest;

    /** When a namenode first learnt of the replica that the node stored last. */
    long reportedAt = NEVER;

    /** When it was last told to delete its replica. */
    long condemnedAt = NEVER;

    /** When the latest read began that found its replica sound. */
    long rereadAt = NEVER;

    /** When a fault last took a replica from the node. */
    long lostAt = NEVER;

    /** That replica's length, if it was closed and not known to be bad. */
    long lostLength;
  }

  final Map<SimNode, Stay> stays = new LinkedHashMap<>();

  /** The members of its pipeline that have been declared dead since it was allocated. */
  final Set<String> deadMembers = new HashSet<>();

  /** How many bytes the pipeline has acknowledged to the writer. */
  long acknowledged;

  /** The namenode has told the writer that the block is safe. */
  boolean durable;

  int lowestReplication = Integer.MAX_VALUE;
  int faults;

  private final Events events;

  BlockHistory(Events events) {
    this.events = events;
  }

  Stay on(SimNode node) {
    return stays.computeIfAbsent(node, unused -> new Stay());
  }

  void stored(SimNode node, long length) {
    Stay stay = on(node);
    stay.firstStoredAt = stay.firstStoredAt == NEVER ? events.now() : stay.firstStoredAt;
    stay.longest = Math.max(stay.longest, length);
    stay.reportedAt = NEVER;
  }

  void reported(SimNode node) {
    Stay stay = on(node);
    stay.reportedAt = stay.reportedAt == NEVER ? events.now() : stay.reportedAt;
  }

  void lost(SimNode node, SimReplica replica) {
    Stay stay = on(node);
    stay.lostAt = events.now();
    stay.lostLength = replica.isGood(0) ? replica.length : 0;
    faults += node.released ? 0 : 1;
  }

  /** The stays in which a node has at some time synced so many bytes. */
  List<Stay> everWhole(long length) {
    return stays.values().stream().filter(stay -> stay.longest >= length).toList();
  }
}
