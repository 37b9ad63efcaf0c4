package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.google.common.collect.Iterables;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.history.VersionIds;
import io.ebbfs.proto.OfferRequest;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;

/** Holds what another site offers to the limits that this site's own users have. */
final class Offers {
  private static final int MAX_VERSION_BYTES = 256 << 10;

  private Offers() {}

  /**
   * Returns the path of the version, and puts the bucket's clock past all the stamps in the offer.
   */
  static BucketPath check(Transaction tx, BucketPath bucket, OfferRequest offer)
      throws EbbException {
    Version version = offer.getVersion();
    EbbPath path = EbbPath.of(bucket.root() + checkedPath(version.getPath()));
    BucketPath at = bucket.with(version.getPath());
    boolean isDirectory = version.getKind() == Version.Kind.DIRECTORY;
    if (version.getKind() == Version.Kind.UNRECOGNIZED
        || offer.getIntent() == OfferRequest.Intent.UNRECOGNIZED
        || isDirectory != version.getId().equals(VersionIds.DIRECTORY)
        || offer.getParentsCount() != at.parents().size()
        || version.getLength() < 0
        || version.getBase().getSharedLength() < 0
        || version.getBase().getSharedLength() > version.getLength()
        || version.getSerializedSize() > MAX_VERSION_BYTES) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: That is no offer of a version that this site knows how to take; upgrade it.",
          path);
    }

    if (version.hasBase()) {
      checkedPath(version.getBase().getPath());
      VersionIds.checked(version.getBase().getId());
    }
    VersionIds.witness(tx, at.bucket(), VersionIds.checked(version.getId()));
    check(tx, at, path, version.getMetadata());
    for (VersionMetadata parent : offer.getParentsList()) {
      check(tx, at, path, parent);
    }
    return at;
  }

  static String checkedPath(String text) throws EbbException {
    EbbPath path = EbbPath.of(text);
    if (path.isRoot() || !path.toString().equals(text)) {
      throw new EbbException(INVALID_ARGUMENT, "'%s' is not a path from a bucket down.", text);
    }
    return text;
  }

  private static void check(Transaction tx, BucketPath at, EbbPath path, VersionMetadata metadata)
      throws EbbException {
    Arguments.principal(path, metadata.getOwner());
    Arguments.principal(path, metadata.getGroup());
    Arguments.mode(path, metadata.getMode());
    Arguments.checkTags(path, metadata.getTagsMap());
    for (String stamp :
        Iterables.concat(metadata.getChangedMap().values(), metadata.getExtensionsMap().keySet())) {
      VersionIds.witness(tx, at.bucket(), stamp);
    }
  }
}
