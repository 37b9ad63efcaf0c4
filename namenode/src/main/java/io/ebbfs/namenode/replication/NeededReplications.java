package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.proto.Blocked.Reason;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The blocks that are short of copies or racks, by priority.
 *
 * <p>A block waits in a {@link Lane} at each disk that could send it, and the first disk with
 * credit takes it. Lanes of one rank take turns, which interleaves nodes and disks. A lane without
 * credit, like a block that cannot move, is left alone until what it waits for happens.
 */
final class NeededReplications {
  private final RoaringBitmap all = new RoaringBitmap();
  private final Map<Priority, RoaringBitmap> byPriority = new EnumMap<>(Priority.class);
  private final Map<Reason, RoaringBitmap> parked = new EnumMap<>(Reason.class);
  private final Map<Disk, Map<Lane.Kind, Lane>> lanes = new HashMap<>();
  private final Map<Lane.Rank, Set<Lane>> ready = new TreeMap<>();
  private final Set<Lane> awaitingTargets = new LinkedHashSet<>();
  private final Set<Lane> throttled = new LinkedHashSet<>();
  private volatile boolean anyMissing;

  /** Records what a block needs, or null for nothing. Returns whether that is news. */
  boolean set(int slot, @Nullable Priority priority) {
    if (priority == null ? !all.contains(slot) : at(priority).contains(slot)) {
      return false;
    }
    if (all.checkedRemove(slot)) {
      byPriority.values().forEach(slots -> slots.remove(slot));
      unpark(slot);
    }
    if (priority != null) {
      all.add(slot);
      at(priority).add(slot);
    }
    anyMissing = !at(Priority.MISSING).isEmpty();
    return true;
  }

  /** Any thread may ask. */
  boolean isAnyMissing() {
    return anyMissing;
  }

  RoaringBitmap all() {
    return all;
  }

  RoaringBitmap at(Priority priority) {
    return byPriority.computeIfAbsent(priority, unused -> new RoaringBitmap());
  }

  /** Those that have something to be copied from, but for weights that cannot be met. */
  long size() {
    long size = all.getLongCardinality() - at(Priority.MISSING).getLongCardinality();
    for (RoaringBitmap stuck : parked.values()) {
      size -= RoaringBitmap.andCardinality(stuck, at(Priority.OFF_WEIGHTS));
    }
    return size;
  }

  boolean isAnyShort() {
    return byPriority.keySet().stream().anyMatch(each -> !each.isOptional() && !at(each).isEmpty());
  }

  void park(int slot, Reason reason) {
    unpark(slot);
    parkedOn(reason).add(slot);
  }

  void unpark(int slot) {
    parked.values().forEach(slots -> slots.remove(slot));
  }

  boolean isParked(int slot) {
    for (RoaringBitmap slots : parked.values()) {
      if (slots.contains(slot)) {
        return true;
      }
    }
    return false;
  }

  Optional<Reason> whyParked(int slot) {
    return parked.keySet().stream().filter(reason -> parkedOn(reason).contains(slot)).findFirst();
  }

  boolean contains(int slot) {
    return all.contains(slot);
  }

  RoaringBitmap parkedOn(Reason reason) {
    return parked.computeIfAbsent(reason, unused -> new RoaringBitmap());
  }

  void offer(int slot, Lane.Kind kind, List<Disk> sources) {
    for (Disk source : sources) {
      Lane lane =
          lanes
              .computeIfAbsent(source, unused -> new LinkedHashMap<>())
              .computeIfAbsent(kind, unused -> new Lane(source, kind));
      lane.add(slot);
      resume(lane);
    }
  }

  /** The most urgent lane whose turn it is. It has no further turn until it is resumed. */
  @Nullable Lane nextLane() {
    for (Set<Lane> turns : ready.values()) {
      if (!turns.isEmpty()) {
        Iterator<Lane> oldest = turns.iterator();
        Lane lane = oldest.next();
        oldest.remove();
        return lane;
      }
    }
    return null;
  }

  /** Whether a lane waits for nothing but its turn or its limit. */
  boolean hasReadyLanes() {
    return !throttled.isEmpty() || ready.values().stream().anyMatch(turns -> !turns.isEmpty());
  }

  void resume(Lane lane) {
    if (!lane.isEmpty() && !throttled.contains(lane)) {
      ready.computeIfAbsent(lane.rank(), unused -> new LinkedHashSet<>()).add(lane);
    }
  }

  void resumeLanesOf(Disk source) {
    Map<Lane.Kind, Lane> own = lanes.get(source);
    if (own != null) {
      own.values().removeIf(Lane::isEmpty);
      own.values().forEach(this::resume);
    }
  }

  void awaitThrottle(Lane lane) {
    throttled.add(lane);
  }

  /** In the order in which they began to wait, so that they share the limit. */
  void resumeThrottledLanes() {
    List<Lane> waited = List.copyOf(throttled);
    throttled.clear();
    waited.forEach(this::resume);
  }

  void awaitTargets(Lane lane) {
    awaitingTargets.add(lane);
  }

  void resumeLanesAwaitingTargets() {
    if (!awaitingTargets.isEmpty()) {
      awaitingTargets.forEach(this::resume);
      awaitingTargets.clear();
    }
  }
}
