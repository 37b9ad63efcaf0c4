package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.google.common.collect.Maps;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Deliveries;
import io.ebbfs.namenode.history.Rules;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.namenode.history.VersionIds;
import io.ebbfs.proto.LabelVersionRequest;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.PurgeRequest;
import io.ebbfs.proto.RestoreRequest;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.VersionStatus;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.Optional;

/** The decisions on users' calls that change one version. */
public final class VersionEdits {
  /** The last millisecond of the year 9999. */
  private static final long LATEST_RETENTION = 253_402_300_799_999L;

  private VersionEdits() {}

  public static VersionStatus restore(Transaction tx, RestoreRequest request, User user)
      throws EbbException {
    VersionAccess access = new VersionAccess(tx, user);
    BucketPath at = access.reach(request.getPath());
    VersionRow old = access.find(at, request.getId());
    InodeRow.Builder file =
        access.readable(at, old).row().toBuilder().setModifiedMillis(tx.nowMillis());
    Trail trail = new Trail(tx, EbbPath.of(request.getPath()), user);
    trail.checkCreatable(/* overwrite= */ true);
    if (trail.exists() && trail.target().row().getOpen()) {
      throw new EbbException(
          REFUSED,
          "%s: Is being written by %s; wait until that closes it, or stop it with 'ebb debug"
              + " recoverLease'.",
          at,
          OpenFile.holder(tx.require(Schema.LEASES, trail.target().id())));
    }

    if (!user.isSuperuser()) {
      file.setOwner(user.name());
    }
    History.adoptWayTo(tx, at);
    remakeParents(tx, at);
    if (SharedContents.canBranch(tx, file.build())) {
      // Another file may have that content, and must not get this one's replication or policy.
      file.setContent(SharedContents.branch(tx, file.build(), 0));
    }
    Version.Builder version = Versions.madeFrom(old.getVersion(), file.build());
    version.getMetadataBuilder().putAllTags(old.getVersion().getMetadata().getTagsMap());
    VersionRow restored = Versions.add(tx, at, file.build(), version);
    Showing.refresh(tx, at);
    return statusOf(tx, at, restored);
  }

  /** Directories that were removed come back as they were, and then stay when they are empty. */
  private static void remakeParents(Transaction tx, BucketPath at) {
    for (BucketPath parent : at.parents()) {
      VersionMetadata noted = Versions.directoryRow(tx, parent).getVersion().getMetadata();
      if (!noted.getPresent()) {
        Versions.noteMade(tx, parent, noted.toBuilder(), VersionIds.tick(tx, at.bucket()));
      }
    }
  }

  public static Outcome purge(Transaction tx, PurgeRequest request, User user) throws EbbException {
    VersionAccess access = new VersionAccess(tx, user);
    BucketPath at = access.reach(request.getPath());
    VersionRow row = access.find(at, request.getId());
    access.checkOwns(at, row, "purge");
    checkUnlocked(tx, at, row);
    if (Stacks.newest(tx, at.bucket(), at.path()).equals(Optional.of(row))) {
      checkMayChangeEntry(tx, at, user);
    }

    boolean stays = Versions.purge(tx, at, row, /* tellTargets= */ true);
    return Outcome.newBuilder()
        .addChanges(
            "Purged the %s %s of %s.%s"
                .formatted(
                    Stacks.isFile(row) ? "version" : "delete marker",
                    request.getId(),
                    at,
                    stays ? " It stays listed until its targets confirm." : ""))
        .build();
  }

  /** Purging the newest changes what everyone sees there, as a delete or an overwrite does. */
  private static void checkMayChangeEntry(View view, BucketPath at, User user) throws EbbException {
    Trail trail = at.trail(view);
    int depth = Math.min(trail.reached(), trail.depth() - 1);
    if (trail.at(depth).isDirectory()) {
      user.check(Right.WRITE, trail.at(depth), () -> trail.pathAt(depth));
    } else {
      // A directory would take this file's place.
      user.check(Right.WRITE, trail.at(depth - 1), () -> trail.pathAt(depth - 1));
      user.checkSticky(trail.at(depth - 1), trail.at(depth), () -> trail.pathAt(depth));
    }
  }

  static void checkUnlocked(Transaction tx, BucketPath at, VersionRow row) throws EbbException {
    long until = Stacks.lockedUntil(row);
    if (until > tx.nowMillis()) {
      throw new EbbException(
          REFUSED,
          "%s: The version %s cannot be purged, as it %s.",
          at,
          row.getVersion().getId(),
          Buckets.whyLocked(until));
    }
  }

  public static VersionStatus label(Transaction tx, LabelVersionRequest request, User user)
      throws EbbException {
    VersionAccess access = new VersionAccess(tx, user);
    BucketPath at = access.reach(request.getPath());
    VersionRow row = access.find(at, request.getId());
    access.checkOwns(at, row, "change");

    VersionMetadata.Builder metadata =
        row.getVersion().getMetadata().toBuilder().putAllTags(request.getTagsMap());
    Maps.filterValues(request.getTagsMap(), String::isEmpty).keySet().forEach(metadata::removeTags);
    Arguments.checkTags(EbbPath.of(request.getPath()), metadata.getTagsMap());
    if (request.hasLegalHold()) {
      checkAdminIf(
          metadata.getLegalHold() && !request.getLegalHold(), user, "lift the legal hold on", at);
      metadata.setLegalHold(request.getLegalHold());
    }
    if (request.hasRetainUntilMillis()) {
      long until = request.getRetainUntilMillis();
      if (until < 0 || until > LATEST_RETENTION) {
        throw new EbbException(INVALID_ARGUMENT, "%s: A retention ends between 1970 and 9999.", at);
      }
      checkAdminIf(until < metadata.getRetainUntilMillis(), user, "shorten the retention of", at);
      metadata.setRetainUntilMillis(until);
    }
    return statusOf(tx, at, Versions.change(tx, at.bucket(), row, metadata));
  }

  private static void checkAdminIf(boolean weakens, User user, String action, BucketPath at)
      throws EbbException {
    if (weakens && !user.isSuperuser()) {
      throw new EbbException(
          PERMISSION_DENIED,
          "Permission denied: %s must be an admin to %s a version of %s.",
          user.name(),
          action,
          at);
    }
  }

  private static VersionStatus statusOf(View view, BucketPath at, VersionRow row) {
    return Deliveries.status(view, at.root(), Rules.of(view, at.bucket()), row);
  }
}
