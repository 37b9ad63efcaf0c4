package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Table;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.VersionIds;
import io.ebbfs.proto.Site;
import io.ebbfs.proto.rows.BucketRow;
import io.ebbfs.proto.rows.GarbageRow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes directories into buckets, and keeps deletes and renames from harming them. */
public final class Buckets {
  /** More locks than this that have run out, and a delete waits for the sweep of them. */
  private static final int MOST_LAPSED_LOCKS = 10_000;

  private Buckets() {}

  /** Returns false if it was one already. */
  public static boolean create(Transaction tx, EbbPath path, User user) throws EbbException {
    if (path.isRoot()) {
      throw new EbbException(
          REFUSED, "/: The root cannot be a bucket; choose a directory below it.");
    }
    Optional<BucketPath> around = BucketPath.at(new Trail(tx, path, user));
    if (around.isPresent()) {
      if (around.get().isBucket()) {
        return false;
      }
      throw new EbbException(
          REFUSED,
          "%s: Is in the bucket %s already, and buckets do not nest.",
          path,
          around.get().root());
    }
    if (tx.get(Counter.BUCKETS) == Limits.MAX_BUCKETS) {
      throw new EbbException(
          REFUSED,
          "%s: A cluster has at most %,d buckets; delete one, or use a directory in one.",
          path,
          Limits.MAX_BUCKETS);
    }

    Trail trail = directoryAt(tx, path, user);
    Inode directory = trail.target();
    if (directory.row().getBucketsBelow() > 0) {
      throw new EbbException(
          REFUSED,
          "%s: Holds the bucket %s, and buckets do not nest.",
          path,
          below(tx, path).get(0));
    }

    directory.update(tx, directory.row().toBuilder().setBucket(true));
    countAbove(tx, trail, 1);
    tx.next(Counter.BUCKETS);
    long clock = VersionIds.clockAt(tx.nowMillis());
    int site = Hashing.sha256().hashString(clusterId(tx) + "/" + directory.id(), UTF_8).asInt();
    tx.put(
        Schema.BUCKETS,
        directory.id(),
        BucketRow.newBuilder()
            .setId(directory.id())
            .setSite(site)
            .setClock(clock)
            .setFirstClock(clock)
            .setLastOldInode(tx.get(Counter.LAST_INODE_ID))
            .build());
    BucketWalks.beginAdoption(tx, directory.id());
    return true;
  }

  private static Trail directoryAt(Transaction tx, EbbPath path, User user) throws EbbException {
    Trail trail = new Trail(tx, path, user);
    if (!trail.exists()) {
      Tree.makeDirectories(tx, trail, trail.depth(), Inode.DIRECTORY_MODE);
      return new Trail(tx, path, user);
    }
    if (!trail.target().isDirectory()) {
      throw new EbbException(NOT_A_DIRECTORY, "%s: Is a file; a bucket is a directory.", path);
    }
    return trail;
  }

  /** The bucket that has just this path. */
  public static BucketPath named(View view, String text) throws EbbException {
    EbbPath path = EbbPath.of(text);
    BucketPath at = containing(Trail.asFarAsItGoes(view, path.toString()));
    if (!at.isBucket()) {
      throw new EbbException(
          NOT_FOUND, "%s: Is not a bucket, but lies in one; name %s.", path, at.root());
    }
    return at;
  }

  static BucketPath containing(Trail trail) throws EbbException {
    return BucketPath.at(trail)
        .orElseThrow(
            () ->
                new EbbException(
                    NOT_FOUND,
                    "%s: Is not a bucket, nor in one; 'ebb bucket list' shows them, and 'ebb bucket"
                        + " create' makes one.",
                    trail.path()));
  }

  /** Those that the user can reach, by path. */
  public static List<BucketPath> all(View view, User user) {
    return view.page(Schema.BUCKETS, null, null, Limits.MAX_BUCKETS).stream()
        .flatMap(
            row ->
                VisiblePaths.of(view, row.getKey(), user, name -> false)
                    .map(root -> new BucketPath(row.getKey(), root, ""))
                    .stream())
        .sorted(Comparator.comparing(BucketPath::root))
        .toList();
  }

  public static Site siteOf(View view, BucketPath at) {
    return Site.newBuilder().setClusterId(clusterId(view)).setBucket(at.root()).build();
  }

  private static String clusterId(View view) {
    return view.require(Schema.FACTS, Schema.Fact.CLUSTER_ID);
  }

  /** For what needs the whole of its history. */
  public static void checkCaughtUp(View view, BucketPath at) throws EbbException {
    if (view.require(Schema.BUCKETS, at.bucket()).getUnfinished() > 0) {
      throw new EbbException(
          IN_PROGRESS,
          "%s: Is still giving versions or markers to the files of a large tree.",
          at.root());
    }
  }

  /** Those at or below a path. */
  static List<BucketPath> below(View view, EbbPath path) {
    return all(view, User.SYSTEM).stream()
        .filter(at -> EbbPath.ofStored(at.root()).startsWith(path))
        .toList();
  }

  private static int heldBy(Inode inode) {
    return inode.row().getBucketsBelow() + (inode.row().getBucket() ? 1 : 0);
  }

  /** Ends the buckets in a tree that is about to go, or refuses if any is in use. */
  static void beforeDelete(Transaction tx, Trail trail) throws EbbException {
    int buckets = heldBy(trail.target());
    if (buckets == 0) {
      return;
    }
    for (BucketPath at : below(tx, trail.path())) {
      checkUnused(tx, trail, at);
      tx.delete(Schema.BUCKETS, at.bucket());
      Garbage.enqueue(tx, GarbageRow.newBuilder().setDeletedBucket(at.bucket()));
    }
    tx.put(Schema.COUNTERS, Counter.BUCKETS, tx.get(Counter.BUCKETS) - buckets);
    countAbove(tx, trail, -buckets);
  }

  private static void checkUnused(Transaction tx, Trail trail, BucketPath at) throws EbbException {
    EbbPath deleted = trail.path();
    BucketRow bucket = tx.require(Schema.BUCKETS, at.bucket());
    if (bucket.getVersions() > 0) {
      checkUnlocked(tx, trail, at);
      throw new EbbException(
          REFUSED,
          "%s: Cannot be deleted while the bucket %s holds versions (%,d); 'ebb version purge %s"
              + " --all' removes them for good.",
          deleted,
          at,
          bucket.getVersions(),
          at);
    }
    if (bucket.getRulesCount() > 0) {
      throw new EbbException(
          REFUSED,
          "%s: Cannot be deleted while the bucket %s is mirrored; run 'ebb mirror remove %s'"
              + " first.",
          deleted,
          at,
          at);
    }
    checkCaughtUp(tx, at);
  }

  /** Refuses if a version below a directory is on hold or retained. */
  static void checkUnlocked(Transaction tx, Trail trail, BucketPath top) throws EbbException {
    EbbPath deleted = trail.path();
    List<Map.Entry<VersionKey, Long>> locks = new ArrayList<>();
    tx.scan(
        Schema.LOCKS,
        VersionKey.after(top.bucket(), top.path()),
        VersionKey.afterTree(top.bucket(), top.path()),
        (key, until) ->
            locks.add(Map.entry(key, until))
                && until <= tx.nowMillis()
                && locks.size() < MOST_LAPSED_LOCKS);

    Map.Entry<VersionKey, Long> last = Iterables.getLast(locks, null);
    if (last != null && last.getValue() > tx.nowMillis()) {
      VersionKey key = last.getKey();
      boolean maySee =
          new VersionAccess(tx, trail.user()).maySee(top, tx.require(Schema.VERSIONS, key));
      throw new EbbException(
          REFUSED,
          "%s: Cannot be deleted, as %s %s.",
          deleted,
          maySee
              ? "the version %s of %s".formatted(key.id(), top.with(key.path()))
              : "a version below it",
          whyLocked(last.getValue()));
    }
    if (locks.size() == MOST_LAPSED_LOCKS) {
      throw new EbbException(
          IN_PROGRESS, "%s: Retention dates that have passed are being cleared away.", deleted);
    }
  }

  static String whyLocked(long untilMillis) {
    return untilMillis == Long.MAX_VALUE
        ? "is under a legal hold, which an admin lifts with 'ebb version hold'"
        : "is retained until " + Instant.ofEpochMilli(untilMillis);
  }

  /** Both trails are from before the rename. */
  static void afterRename(Transaction tx, Trail source, Trail target) throws EbbException {
    int buckets = heldBy(source.target());
    if (buckets == 0) {
      return;
    }
    if (!source.user().isSuperuser()) {
      // Other sites' grants go by path.
      throw new EbbException(
          PERMISSION_DENIED,
          "Permission denied: %s must be an admin to move %s, which is or holds a bucket.",
          source.user().name(),
          source.path());
    }
    Optional<BucketPath> around = BucketPath.within(target);
    if (around.isPresent()) {
      throw new EbbException(
          REFUSED,
          "%s: Is or holds a bucket, so it cannot move into the bucket %s.",
          source.path(),
          around.get().root());
    }
    countAbove(tx, source, -buckets);
    countAbove(tx, target, buckets);
  }

  private static void countAbove(Transaction tx, Trail trail, int change) {
    Tree.changeAncestors(
        tx, trail, above -> above.setBucketsBelow(above.getBucketsBelow() + change));
  }

  /** Removes rows that a deleted bucket has left, and returns how many. */
  static int reclaim(Transaction tx, long bucket, int limit) {
    int removed = reclaim(tx, Schema.VERSIONS, bucket, limit);
    return removed == limit
        ? removed
        : removed + reclaim(tx, Schema.ABSENT_VERSIONS, bucket, limit - removed);
  }

  private static <V> int reclaim(
      Transaction tx, Table<VersionKey, V> table, long bucket, int limit) {
    List<Map.Entry<VersionKey, V>> rows =
        tx.page(table, VersionKey.before(bucket, ""), VersionKey.afterTree(bucket, ""), limit);
    rows.forEach(row -> tx.delete(table, row.getKey()));
    return rows.size();
  }
}
