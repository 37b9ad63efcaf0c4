package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.History.NEVER;

import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.proto.Heartbeat;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which copies one run of a namenode has the right to count on, going by the disks and by what has
 * crossed the wire. No protocol can know of a fault that came after a node's last word, so a copy
 * that was lost since then still counts.
 */
final class Witnesses {
  /**
   * @param sentAt when the latest beat that the monitor has applied left the node
   * @param challengedAt when the latest challenge that the node has answered left the namenode
   */
  private record Word(long sentAt, long challengedAt) {}

  private static final Word SILENCE = new Word(NEVER, NEVER);

  private final Map<SimNode, Word> lastWords = new LinkedHashMap<>();
  private final Set<SimNode> reported = new HashSet<>();
  private final World world;
  private final long deadAfter;

  Witnesses(World world, Config config) {
    this.world = world;
    this.deadAfter = config.get(Settings.DEAD_AFTER).toNanos();
  }

  /** What a node said before still shows that it lives, but vouches for no copy. */
  void epochBegan() {
    lastWords.replaceAll((node, word) -> new Word(word.sentAt(), NEVER));
    reported.clear();
  }

  void heard(SimNode node, Heartbeat beat, long sentAt, long challengedAt) {
    lastWords.put(node, new Word(sentAt, Math.max(challengedAt, lastWord(node).challengedAt())));
    if (beat.getReport().getLast()) {
      reported.add(node);
    }
  }

  private Word lastWord(SimNode node) {
    return lastWords.getOrDefault(node, SILENCE);
  }

  /** Whether the node has a replica of any kind, or has lost one and not said so. */
  boolean mayHold(SimNode node, long block) {
    long lostAt = world.history.of(block).on(node).lostAt;
    return node.storage.find(block) != null
        || (lostAt != NEVER && lostAt >= lastWord(node).sentAt());
  }

  /**
   * The staying nodes with a good copy that have reported in this epoch, and answered a challenge
   * from after {@code since}.
   */
  List<SimNode> of(long block, long length, long since) {
    return serving(block, length, since).stream()
        .filter(world.journal::isStaying)
        .filter(reported::contains)
        .toList();
  }

  boolean hasAnswered(SimNode node, long since) {
    return lastWord(node).challengedAt() >= since;
  }

  /** As {@link #of}, whatever their admin state. */
  List<SimNode> serving(long block, long length, long since) {
    List<SimNode> witnesses = new ArrayList<>();
    world
        .history
        .of(block)
        .stays
        .forEach(
            (node, stay) -> {
              Word word = lastWord(node);
              boolean lostSince = stay.lostAt >= word.sentAt() && stay.lostLength >= length;
              if (hasAnswered(node, since)
                  && !node.owesDelete(block, node.highestEpoch)
                  && (lostSince || node.storage.hasGood(block, length))) {
                witnesses.add(node);
              }
            });
    return witnesses;
  }

  /** Copies that the namenode was told of in their node's present session, and has no doubt of. */
  long countPlainCopies(long block, long length) {
    return world.history.of(block).stays.entrySet().stream()
        .filter(stay -> stay.getValue().condemnedAt == NEVER)
        .filter(stay -> stay.getValue().reportedAt != NEVER)
        .map(Map.Entry::getKey)
        .filter(node -> node.hasJustReported(block) && node.storage.hasGood(block, length))
        .filter(node -> cannotBeDead(node) && !node.released)
        // One that falls silent in maintenance is rightly taken to be off.
        .filter(node -> !NodeRows.isInMaintenance(world.journal.row(node)))
        .count();
  }

  private boolean cannotBeDead(SimNode node) {
    return lastWords.containsKey(node)
        && world.events.now() - lastWord(node).sentAt() < deadAfter
        && !world.journal.row(node).getDead();
  }

  /** The eligible nodes that the namenode cannot take for dead. */
  List<SimNode> inService() {
    return lastWords.keySet().stream()
        .filter(node -> cannotBeDead(node) && world.journal.isEligible(node))
        .toList();
  }
}
