package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Deliveries;
import io.ebbfs.namenode.history.Outbox;
import io.ebbfs.namenode.history.Rules;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.namenode.history.VersionIds;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.PeerLocateRequest;
import io.ebbfs.proto.Site;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.rows.GrantRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.List;
import java.util.Optional;

/** The reads of versions, each in bounded work. */
public final class VersionQueries {
  private final Queries queries;

  public VersionQueries(Queries queries) {
    this.queries = queries;
  }

  public LocateResponse locate(View view, LocateRequest request, User user) throws EbbException {
    VersionAccess access = new VersionAccess(view, user);
    BucketPath at = access.reach(request.getPath());
    return locate(
        view,
        at,
        access.readable(at, access.find(at, request.getVersionId())),
        request.getOffset());
  }

  /** For a mirror worker, which reads only what is in the outbox. */
  public LocateResponse locateOwed(View view, LocateRequest request) throws EbbException {
    VersionAccess access = new VersionAccess(view, User.SYSTEM);
    BucketPath at = access.reach(request.getPath());
    VersionRow row = access.find(at, request.getVersionId());
    if (!Outbox.isOwed(row)) {
      throw new EbbException(
          PERMISSION_DENIED,
          "%s: The version %s is not to be shipped.",
          at,
          request.getVersionId());
    }
    return locate(view, at, access.readable(at, row), request.getOffset());
  }

  /** Serves only what this site's rules ship to the site that asks. */
  public LocateResponse locateForPeer(View view, PeerLocateRequest request, GrantRow grant)
      throws EbbException {
    BucketPath at =
        Buckets.named(view, grant.getBucket()).with(Offers.checkedPath(request.getPath()));
    VersionAccess access =
        new VersionAccess(
            view, new User(request.getUser(), request.getGroupsList(), request.getAdmin()));
    access.reachFromBucket(at);
    Optional<VersionRow> wanted =
        request.getVersionId().isEmpty()
            ? Stacks.newest(view, at.bucket(), at.path())
            : Optional.ofNullable(
                view.get(Schema.VERSIONS, at.key(VersionIds.checked(request.getVersionId()))));
    VersionRow row =
        wanted
            .filter(it -> it.getContent() != 0 && isShippedTo(view, at, it, grant.getSource()))
            .orElseThrow(
                () -> new EbbException(NOT_FOUND, "%s: Has no such version for that site.", at));
    return locate(view, at, access.readable(at, row), request.getOffset());
  }

  private static boolean isShippedTo(View view, BucketPath at, VersionRow row, Site site) {
    return Rules.of(view, at.bucket()).stream()
        .anyMatch(
            rule ->
                rule.getRule().getTarget().equals(site)
                    && Deliveries.at(view, rule, row).isPresent());
  }

  private LocateResponse locate(View view, BucketPath at, Inode version, long offset)
      throws EbbException {
    return queries.locate(view, version, at.toString(), offset, User.SYSTEM).toBuilder()
        .setVersionId(version.row().getVersion())
        .build();
  }

  /** The path of a read, if it is in a bucket and the user may come so far. */
  public static Optional<BucketPath> reach(View view, String path, User user) {
    try {
      return view.get(Counter.BUCKETS) == 0
          ? Optional.empty()
          : Optional.of(new VersionAccess(view, user).reach(path)).filter(at -> !at.isBucket());
    } catch (EbbException outOfReach) {
      return Optional.empty();
    }
  }

  /** Refuses a version that a peer has offered a reader, if this site knows better. */
  public static void checkReadableFromPeer(
      View view, BucketPath at, String id, boolean asNewest, User user) throws EbbException {
    VersionAccess access = new VersionAccess(view, user);
    VersionKey key = at.key(VersionIds.checked(id));
    VersionRow own = view.get(Schema.VERSIONS, key);
    boolean outdated =
        Stacks.newest(view, at.bucket(), at.path())
                .filter(newest -> newest.getVersion().getId().compareTo(id) > 0)
                .isPresent()
            || (own != null && access.fileAt(at) == null);
    if ((asNewest && outdated) || Stacks.isGone(view, key)) {
      throw new EbbException(NOT_FOUND, "%s: Was deleted here.", at);
    }
    if (own == null) {
      access.checkMayReadFile(at);
    } else {
      access.readable(at, own);
    }
  }

  /** The attributes of each directory above a path, from the top. */
  public static List<VersionMetadata> parentsOf(View view, BucketPath at) {
    return at.parents().stream()
        .map(
            parent ->
                view.require(Schema.VERSIONS, parent.key(VersionIds.DIRECTORY))
                    .getVersion()
                    .getMetadata())
        .toList();
  }
}
