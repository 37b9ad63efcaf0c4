package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.LastWriter;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.namenode.history.VersionIds;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a user may do with versions, in one view.
 *
 * <p>An old version keeps the mode that it had, which may have relied on a directory that has gone
 * since, or have been narrowed on a later version or under another name. So others than its owner
 * see it only if no directory above it has been removed since, and read it only if they may read
 * all that came after it at that path.
 */
final class VersionAccess {
  /** A version with more after it than this is its owner's alone, which bounds the check. */
  private static final int MOST_LATER_VERSIONS = 1000;

  /** What the directories above a path allow: versions from this clock on, if {@code open}. */
  private record Way(BucketPath directory, boolean open, long since) {}

  private final View view;
  private final User user;
  private @Nullable Way last;

  VersionAccess(View view, User user) {
    this.view = view;
    this.user = user;
  }

  /** Refuses a user who may not pass the directories that lead to a path. */
  BucketPath reach(String text) throws EbbException {
    Trail trail = Trail.asFarAsItGoes(view, EbbPath.of(text).toString());
    checkTraverse(trail, 0);
    return Buckets.containing(trail);
  }

  /** For a user of another site, who has passed the directories above the bucket there. */
  void reachFromBucket(BucketPath at) throws EbbException {
    checkTraverse(at.trail(view), at.rootDepth());
  }

  private void checkTraverse(Trail trail, int from) throws EbbException {
    for (int depth = from; depth <= Math.min(trail.reached(), trail.depth() - 1); depth++) {
      int at = depth;
      if (trail.at(at).isDirectory()) {
        user.check(Right.TRAVERSE, trail.at(at), () -> trail.pathAt(at));
      }
    }
  }

  /** A version or marker at a path that has been reached. */
  VersionRow find(BucketPath at, String id) throws EbbException {
    VersionRow row = view.get(Schema.VERSIONS, at.key(VersionIds.checked(id)));
    if (row == null || Stacks.isDirectory(row)) {
      throw new EbbException(
          NOT_FOUND, "%s: Has no version %s; 'ebb version list' shows those that it has.", at, id);
    }
    if (row.getPurging()) {
      throw new EbbException(
          NOT_FOUND,
          "%s: The version %s has been purged, and is listed only until its targets confirm that.",
          at,
          id);
    }
    return row;
  }

  /** Returns the version as a file that has no entry. */
  Inode readable(BucketPath at, VersionRow row) throws EbbException {
    String id = row.getVersion().getId();
    if (!Stacks.isFile(row)) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: %s is a delete marker, which has no bytes; name an earlier version, or purge the"
              + " marker.",
          at,
          id);
    }

    Inode version = Inode.unpublished(Versions.asFile(view, row).build());
    user.check(Right.READ, version, () -> "the version " + id + " of " + at);
    if (!user.owns(version)) {
      checkMayReadFile(at);
      if (!outlastedNoDirectory(at, row, wayTo(at.parent(), at)) || !mayReadAllAfter(at, id)) {
        throw notTheOwner(
            at, row, "read, now that the file has been deleted, moved or closed to others,");
      }
    }
    return version;
  }

  /** The file that is at the path now, if there is one. */
  void checkMayReadFile(BucketPath at) throws EbbException {
    Inode current = fileAt(at);
    if (current != null) {
      user.check(Right.READ, current, at::toString);
    }
  }

  private boolean mayReadAllAfter(BucketPath at, String id) {
    List<VersionRow> seen = new ArrayList<>();
    Stacks.scan(
        view,
        at.bucket(),
        at.path(),
        row ->
            seen.add(row)
                && seen.size() <= MOST_LATER_VERSIONS
                && !row.getVersion().getId().equals(id)
                && Stacks.isFile(row)
                && user.may(
                    Right.READ,
                    Inode.unpublished(Versions.shownWith(InodeRow.newBuilder(), row).build())));
    return seen.get(seen.size() - 1).getVersion().getId().equals(id);
  }

  void checkOwns(BucketPath at, VersionRow row, String action) throws EbbException {
    if (!owns(row)) {
      throw notTheOwner(at, row, action);
    }
  }

  /** Whether a listing of {@code listed}, which has been reached, shows a row at or below it. */
  boolean maySee(BucketPath listed, VersionRow row) {
    if (user.isSuperuser()) {
      return true;
    }
    BucketPath at = listed.with(row.getVersion().getPath());
    if (last == null || !last.directory().equals(at.parent())) {
      last = wayTo(at.parent(), listed);
    }
    return last.open() && (owns(row) || outlastedNoDirectory(at, row, last));
  }

  /** It is open if the user may list each directory from {@code listed} down. */
  private Way wayTo(BucketPath directory, BucketPath listed) {
    Trail trail = directory.trail(view);
    boolean open = true;
    for (int depth = EbbPath.ofStored(listed.toString()).names().size();
        depth <= trail.reached();
        depth++) {
      open &= !trail.at(depth).isDirectory() || user.may(Right.LIST, trail.at(depth));
    }
    if (!trail.exists() || !trail.at(trail.depth()).isDirectory()) {
      return new Way(directory, open, Long.MAX_VALUE);
    }

    long since = 0;
    for (BucketPath at = directory; !at.isBucket(); at = at.parent()) {
      VersionRow noted = Stacks.directory(view, at.bucket(), at.path());
      if (noted != null) {
        String stamp =
            LastWriter.stampOn(
                noted.getVersion().getMetadata(), VersionMetadata.PRESENT_FIELD_NUMBER);
        since = Math.max(since, VersionIds.clockOf(stamp));
      }
    }
    return new Way(directory, open, since);
  }

  private boolean outlastedNoDirectory(BucketPath at, VersionRow row, Way way) {
    String id = row.getVersion().getId();
    if (VersionIds.clockOf(id) >= way.since()) {
      return true;
    }
    Inode current = fileAt(at);
    return current != null && current.row().getVersion().equals(id);
  }

  @Nullable Inode fileAt(BucketPath at) {
    Trail trail = at.trail(view);
    return trail.exists() && !trail.at(trail.depth()).isDirectory()
        ? trail.at(trail.depth())
        : null;
  }

  private boolean owns(VersionRow row) {
    return user.isSuperuser() || row.getVersion().getMetadata().getOwner().equals(user.name());
  }

  private EbbException notTheOwner(BucketPath at, VersionRow row, String action) {
    return new EbbException(
        PERMISSION_DENIED,
        "Permission denied: %s must be the owner to %s the version %s of %s (owner %s).",
        user.name(),
        action,
        row.getVersion().getId(),
        at,
        row.getVersion().getMetadata().getOwner());
  }
}
