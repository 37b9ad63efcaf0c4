package io.ebbfs.namenode.history;

import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.rows.AbsentRow;
import io.ebbfs.proto.rows.BucketRow;
import io.ebbfs.proto.rows.VersionCursor;
import io.ebbfs.proto.rows.VersionRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows of each path's versions, with the bucket's totals and the index of locks kept in step.
 */
public final class Stacks {
  private Stacks() {}

  public static VersionKey keyOf(long bucket, VersionRow row) {
    return new VersionKey(bucket, row.getVersion().getPath(), row.getVersion().getId());
  }

  public static VersionKey keyOf(long bucket, VersionCursor at) {
    return new VersionKey(bucket, at.getPath(), at.getId());
  }

  public static VersionCursor cursorAt(VersionKey key) {
    return VersionCursor.newBuilder().setPath(key.path()).setId(key.id()).build();
  }

  public static boolean isFile(VersionRow row) {
    return row.getVersion().getKind() == Version.Kind.FILE;
  }

  public static boolean isDirectory(VersionRow row) {
    return row.getVersion().getKind() == Version.Kind.DIRECTORY;
  }

  /** Whether it is a version or a marker, and not on its way out. */
  public static boolean counts(VersionRow row) {
    return !row.getPurging() && !isDirectory(row);
  }

  /** Visits the versions and markers of one path that count, newest first. */
  public static void scan(View view, long bucket, String path, Predicate<VersionRow> visitor) {
    view.scan(
        Schema.VERSIONS,
        VersionKey.before(bucket, path),
        VersionKey.after(bucket, path),
        (key, row) -> !counts(row) || visitor.test(row));
  }

  public static Optional<VersionRow> newest(View view, long bucket, String path) {
    List<VersionRow> found = new ArrayList<>();
    scan(view, bucket, path, row -> !found.add(row));
    return found.stream().findFirst();
  }

  public static @Nullable VersionRow directory(View view, long bucket, String path) {
    return view.get(Schema.VERSIONS, new VersionKey(bucket, path, VersionIds.DIRECTORY));
  }

  /** Whether it was purged or has expired here. */
  public static boolean isGone(View view, VersionKey key) {
    VersionRow row = view.get(Schema.VERSIONS, key);
    AbsentRow absent = view.get(Schema.ABSENT_VERSIONS, key);
    return (row != null && row.getPurging()) || (absent != null && absent.hasPurgedEverywhere());
  }

  public static void save(Transaction tx, long bucket, VersionRow row) {
    VersionKey key = keyOf(bucket, row);
    VersionRow old = tx.get(Schema.VERSIONS, key);
    if (old == null) {
      count(tx, bucket, row, 1);
    }
    tx.put(Schema.VERSIONS, key, row);

    if (lockedUntil(row) > tx.nowMillis() && !row.getPurging()) {
      tx.put(Schema.LOCKS, key, lockedUntil(row));
    } else if (old != null && lockedUntil(old) > 0) {
      tx.delete(Schema.LOCKS, key);
    }
  }

  /** Its bytes must have been let go, and nothing be owed for it. */
  public static void remove(Transaction tx, long bucket, VersionRow row, boolean everywhere) {
    VersionKey key = keyOf(bucket, row);
    tx.delete(Schema.VERSIONS, key);
    count(tx, bucket, row, -1);
    if (tx.require(Schema.BUCKETS, bucket).getMirrored()) {
      leaveTombstone(tx, key, everywhere);
    }
  }

  public static void leaveTombstone(Transaction tx, VersionKey key, boolean everywhere) {
    tx.put(
        Schema.ABSENT_VERSIONS,
        key,
        AbsentRow.newBuilder().setPurgedEverywhere(everywhere).build());
  }

  public static long lockedUntil(VersionRow row) {
    return lockedUntil(row.getVersion());
  }

  public static long lockedUntil(Version version) {
    VersionMetadata metadata = version.getMetadata();
    return metadata.getLegalHold() ? Long.MAX_VALUE : metadata.getRetainUntilMillis();
  }

  private static void count(Transaction tx, long bucket, VersionRow row, int sign) {
    if (!isDirectory(row)) {
      BucketRow totals = tx.require(Schema.BUCKETS, bucket);
      tx.put(
          Schema.BUCKETS,
          bucket,
          totals.toBuilder()
              .setVersions(totals.getVersions() + sign)
              .setBytes(totals.getBytes() + sign * row.getVersion().getLength())
              .build());
    }
  }
}
