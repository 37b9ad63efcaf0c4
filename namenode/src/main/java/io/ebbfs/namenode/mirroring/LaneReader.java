package io.ebbfs.namenode.mirroring;

import io.ebbfs.namenode.editlog.OutboxKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Lane;
import io.ebbfs.proto.rows.OutboxRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads one lane of an outbox with two cursors. One goes ahead, over entries that are new. The
 * other comes behind from time to time, and finds those that have failed, however many there are.
 */
final class LaneReader {
  private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(30);

  private final long rule;
  private final Lane lane;
  private final Backoff backoff = new Backoff(LONGEST_BACKOFF);

  /** No entry lies before this. Scans start here, or they would wade through all that are done. */
  private long low;

  private long fresh;
  private boolean mayHaveFresh = true;
  private boolean hasFailures;
  private @Nullable Long retrying;

  LaneReader(long rule, Lane lane) {
    this.rule = rule;
    this.lane = lane;
    this.low = lane.position(0);
    this.fresh = low;
  }

  /** Entries may have been added. */
  void stir() {
    mayHaveFresh = true;
  }

  void failed(long nowNanos) {
    if (!hasFailures) {
      // One that comes long after the last is a new trouble.
      if (backoff.isOver(nowNanos - LONGEST_BACKOFF.toNanos())) {
        backoff.reset();
      }
      hasFailures = true;
      backoff.take(nowNanos);
    }
  }

  boolean isIdle() {
    return !mayHaveFresh && !hasFailures && retrying == null;
  }

  List<Map.Entry<OutboxKey, OutboxRow>> readFresh(View view, int limit) {
    if (!mayHaveFresh) {
      return List.of();
    }
    List<Map.Entry<OutboxKey, OutboxRow>> entries = page(view, fresh, lane.end(), limit);
    mayHaveFresh = entries.size() == limit;
    fresh = mayHaveFresh ? after(entries) : firstUnused(view);
    return entries;
  }

  /** They include those that are under way. */
  List<Map.Entry<OutboxKey, OutboxRow>> readAgain(View view, int limit, long nowNanos) {
    if (retrying == null && hasFailures && backoff.isOver(nowNanos)) {
      hasFailures = false;
      head(view, 1);
      retrying = low;
    }
    if (retrying == null) {
      return List.of();
    }
    List<Map.Entry<OutboxKey, OutboxRow>> entries = page(view, retrying, fresh, limit);
    retrying = entries.size() == limit ? after(entries) : null;
    return entries;
  }

  /** The oldest entries. */
  List<Map.Entry<OutboxKey, OutboxRow>> head(View view, int limit) {
    List<Map.Entry<OutboxKey, OutboxRow>> entries = page(view, low, lane.end(), limit);
    low = Math.max(low, entries.isEmpty() ? firstUnused(view) : entries.get(0).getKey().position());
    return entries;
  }

  private long firstUnused(View view) {
    return lane.position(view.get(Counter.LAST_OUTBOX_NUMBER) + 1);
  }

  private static long after(List<Map.Entry<OutboxKey, OutboxRow>> entries) {
    return entries.get(entries.size() - 1).getKey().position() + 1;
  }

  private List<Map.Entry<OutboxKey, OutboxRow>> page(View view, long from, long to, int limit) {
    return from >= to
        ? List.of()
        : view.page(Schema.OUTBOX, new OutboxKey(rule, from), new OutboxKey(rule, to), limit);
  }
}
