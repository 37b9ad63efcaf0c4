package io.ebbfs.namenode.namespace;

import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.history.Outbox;
import io.ebbfs.namenode.history.Passes;
import io.ebbfs.namenode.history.Rules;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.proto.rows.BucketRow;
import io.ebbfs.proto.rows.RuleRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One walk through a bucket, which removes the versions that its lifecycle lets go. Each slice is
 * decided in the edit that removes them, so none rests on what an earlier one saw being still
 * there.
 */
final class Expiry {
  private static final int SLICE = 256;

  /**
   * Where the walk goes on.
   *
   * @param noncurrentSinceMillis when the row there was stored, which made the next one noncurrent
   */
  record Place(VersionKey after, long noncurrentSinceMillis) {
    static Place startOf(long bucket) {
      return new Place(VersionKey.before(bucket, ""), 0);
    }
  }

  private final Transaction tx;
  private final BucketRow bucket;
  private final List<RuleRow> rules;
  private final Map<String, String> oldestKept = new HashMap<>();

  private Expiry(Transaction tx, BucketRow bucket) {
    this.tx = tx;
    this.bucket = bucket;
    this.rules = Rules.of(tx, bucket.getId());
  }

  /** Empty at the end. */
  static Optional<Place> advance(Transaction tx, Place place) {
    BucketRow bucket = tx.get(Schema.BUCKETS, place.after().bucket());
    return bucket == null || !bucket.hasLifecycle()
        ? Optional.empty()
        : new Expiry(tx, bucket).advance(place);
  }

  private Optional<Place> advance(Place from) {
    List<Map.Entry<VersionKey, VersionRow>> slice =
        tx.page(Schema.VERSIONS, from.after(), VersionKey.afterTree(bucket.getId(), ""), SLICE);
    Place place = from;
    Deque<VersionRow> expired = new ArrayDeque<>();
    for (Map.Entry<VersionKey, VersionRow> each : slice) {
      VersionKey key = each.getKey();
      VersionRow row = each.getValue();
      if (key.equals(from.after())) {
        continue;
      }

      long since =
          key.path().equals(place.after().path()) ? place.noncurrentSinceMillis() : Long.MAX_VALUE;
      if (Stacks.counts(row) && hasExpired(row, since)) {
        expired.push(row);
      }
      place = new Place(key, Stacks.counts(row) ? row.getStoredMillis() : since);
    }

    // Oldest first, so that a file that was appended to is cut once, and not for each version.
    for (VersionRow row : expired) {
      SharedContents.unpin(tx, row);
      Outbox.purge(tx, bucket.getId(), row, /* tellTargets= */ false);
    }
    return slice.size() < SLICE ? Optional.empty() : Optional.of(place);
  }

  /** A version that arrived behind a newer one has its full time here too. */
  private boolean hasExpired(VersionRow row, long noncurrentSinceMillis) {
    long age = tx.nowMillis() - Math.max(noncurrentSinceMillis, row.getStoredMillis());
    return age >= bucket.getLifecycle().getExpireNoncurrentMillis()
        && Stacks.lockedUntil(row) <= tx.nowMillis()
        && !Outbox.isOwed(row)
        && rules.stream().noneMatch(rule -> Passes.willShip(tx, rule, row))
        && row.getVersion()
                .getId()
                .compareTo(oldestKept.computeIfAbsent(row.getVersion().getPath(), this::oldestKept))
            < 0;
  }

  /** The id of the last of a path's versions that are to be kept, after its newest. */
  private String oldestKept(String path) {
    List<String> kept = new ArrayList<>();
    int wanted = 1 + bucket.getLifecycle().getKeep();
    Stacks.scan(
        tx,
        bucket.getId(),
        path,
        row -> {
          if (kept.isEmpty() || Stacks.isFile(row)) {
            kept.add(row.getVersion().getId());
          }
          return kept.size() < wanted;
        });
    return kept.get(kept.size() - 1);
  }
}
