package io.ebbfs.namenode.mirroring;

import static java.util.Objects.requireNonNull;

import io.ebbfs.namenode.editlog.OutboxKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Lane;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.rows.OutboxRow;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The next entries of one rule's outbox, and the order in which they go. A version waits while the
 * one that it was made from is on its way, so that the target needs only the bytes that it adds.
 */
final class ReadyEntries {
  private static final int WINDOW = 256;
  private static final int REFILL = 64;

  /**
   * @param baseId that of the version which it was made from, or empty
   */
  record Entry(long position, String versionId, String baseId) {}

  private final long rule;
  private final long bucket;
  private final Map<Lane, LaneReader> readers = new LinkedHashMap<>();
  private final Map<Lane, Map<Long, Entry>> windows = new HashMap<>();
  private final Set<Long> awaited = new LinkedHashSet<>();

  /** The positions of those that have been handed out, and of all the others here, by version. */
  private final Set<Long> taken = new HashSet<>();

  private final Map<String, Long> positions = new HashMap<>();

  ReadyEntries(long rule, long bucket) {
    this.rule = rule;
    this.bucket = bucket;
    for (Lane lane : Lane.ALL) {
      readers.put(lane, new LaneReader(rule, lane));
      windows.put(lane, new LinkedHashMap<>());
    }
  }

  Map<Lane, LaneReader> readers() {
    return readers;
  }

  boolean isIdle() {
    return awaited.isEmpty()
        && readers.values().stream().allMatch(LaneReader::isIdle)
        && windows.values().stream().allMatch(Map::isEmpty);
  }

  void refill(View view, long nowNanos) {
    readers.forEach(
        (lane, reader) -> {
          if (windowOf(lane).size() <= WINDOW - REFILL) {
            reader.readAgain(view, REFILL, nowNanos).forEach(entry -> add(view, entry));
            reader.readFresh(view, REFILL).forEach(entry -> add(view, entry));
          }
        });
  }

  private void add(View view, Map.Entry<OutboxKey, OutboxRow> row) {
    long position = row.getKey().position();
    if (!taken.contains(position)) {
      Entry entry = entryOf(view, position, row.getValue());
      windowOf(Lane.of(position)).put(position, entry);
      positions.put(entry.versionId(), position);
    }
  }

  private Entry entryOf(View view, long position, OutboxRow row) {
    Version version =
        view.require(Schema.VERSIONS, Stacks.keyOf(bucket, row.getVersion())).getVersion();
    return new Entry(position, version.getId(), version.getBase().getId());
  }

  /** A writer waits for it, so it goes before the rest. */
  void expedite(long position) {
    if (!taken.contains(position)) {
      awaited.add(position);
    }
  }

  void forgetAwaited() {
    awaited.clear();
  }

  /** The next that may go in one of the lanes that have room. */
  Optional<Entry> takeNext(View view, Predicate<Lane> hasRoom) {
    while (true) {
      Optional<Long> next =
          awaited.stream()
              .filter(position -> hasRoom.test(Lane.of(position)))
              .findFirst()
              .or(() -> firstUnblocked(hasRoom));
      Optional<Entry> entry = next.flatMap(position -> take(view, position));
      if (next.isEmpty() || entry.isPresent()) {
        return entry;
      }
    }
  }

  private Optional<Long> firstUnblocked(Predicate<Lane> hasRoom) {
    for (Lane lane : Lane.ALL) {
      if (!windowOf(lane).isEmpty() && hasRoom.test(lane)) {
        for (Entry entry : windowOf(lane).values()) {
          if (!waitsForBase(entry)) {
            return Optional.of(entry.position());
          }
        }
      }
    }
    return Optional.empty();
  }

  /** A new change does not wait for a pass to come to its base. */
  private boolean waitsForBase(Entry entry) {
    Long base = positions.get(entry.baseId());
    return base != null
        && entry.baseId().compareTo(entry.versionId()) < 0
        && (taken.contains(base)
            || !Lane.of(base).isBackground()
            || Lane.of(entry.position()).isBackground());
  }

  /** Empty if it has left the outbox. */
  Optional<Entry> take(View view, long position) {
    awaited.remove(position);
    Optional.ofNullable(windowOf(Lane.of(position)).remove(position)).ifPresent(this::forget);
    Optional<Entry> entry =
        Optional.ofNullable(view.get(Schema.OUTBOX, new OutboxKey(rule, position)))
            .map(row -> entryOf(view, position, row));
    entry.ifPresent(
        it -> {
          taken.add(position);
          positions.put(it.versionId(), position);
        });
    return entry;
  }

  void putBack(Entry entry) {
    taken.remove(entry.position());
    windowOf(Lane.of(entry.position())).put(entry.position(), entry);
  }

  void forget(Entry entry) {
    taken.remove(entry.position());
    positions.remove(entry.versionId(), entry.position());
  }

  /** It stays in the outbox, where its lane's reader will find it again. */
  void failed(Entry entry, long nowNanos) {
    forget(entry);
    requireNonNull(readers.get(Lane.of(entry.position()))).failed(nowNanos);
  }

  private Map<Long, Entry> windowOf(Lane lane) {
    return requireNonNull(windows.get(lane));
  }
}
