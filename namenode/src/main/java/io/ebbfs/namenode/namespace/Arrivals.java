package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.CHECKSUM_MISMATCH;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.LastWriter;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.proto.Base;
import io.ebbfs.proto.OfferRequest;
import io.ebbfs.proto.OfferResponse;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.rows.AbsentRow;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Takes in other sites' versions. An offer only ever adds to what is known here, so offers may come
 * in any order and any number of times. Nothing that arrives is announced, so nothing goes round.
 */
final class Arrivals {
  private static final OfferResponse HELD = OfferResponse.getDefaultInstance();
  private static final OfferResponse STORED = OfferResponse.newBuilder().setStored(true).build();

  private final FileWrites writes;
  private final Leases leases;
  private final BlockLayer blocks;

  Arrivals(FileWrites writes, Leases leases, BlockLayer blocks) {
    this.writes = writes;
    this.leases = leases;
    this.blocks = blocks;
  }

  /** The lease is for the file that takes the bytes, if they are wanted. */
  OfferResponse offer(Transaction tx, OfferRequest offer, String tokenId, LeaseRow.Builder lease)
      throws EbbException {
    BucketPath at = Offers.check(tx, Grants.admit(tx, tokenId), offer);
    History.adoptWayTo(tx, at);
    mergeParents(tx, at.parents(), offer.getParentsList());

    Version version = offer.getVersion();
    if (version.getKind() == Version.Kind.DIRECTORY) {
      merge(tx, at, Versions.directoryRow(tx, at), version.getMetadata());
      return HELD;
    }

    VersionKey key = at.key(version.getId());
    if (offer.getIntent() == OfferRequest.Intent.PURGE) {
      purge(tx, at, version);
      return HELD;
    }
    // It may have expired here while a lock was on its way.
    if (offer.getIntent() == OfferRequest.Intent.RESYNC
        || Stacks.lockedUntil(version) > tx.nowMillis()) {
      forgetOwnPurge(tx, key);
    }
    if (!isWanted(tx, at, version)) {
      VersionRow held = tx.get(Schema.VERSIONS, key);
      // Bytes that are sent anew must have the length and checksum that are known here.
      return offer.getIntent() == OfferRequest.Intent.RESYNC
              && held != null
              && LostBytes.afflicts(tx, blocks, held)
          ? accept(tx, at, held.getVersion(), held.getPin(), lease)
          : HELD;
    }
    if (offer.getIntent() == OfferRequest.Intent.UPDATE) {
      tx.put(
          Schema.ABSENT_VERSIONS,
          key,
          AbsentRow.newBuilder().setEarly(withEarly(tx, key, version)).build());
      return HELD;
    }
    return accept(tx, at, version, /* lostPin= */ 0, lease);
  }

  /** If not, what is here has taken the offer's metadata. */
  private static boolean isWanted(Transaction tx, BucketPath at, Version version) {
    VersionKey key = at.key(version.getId());
    if (Stacks.isGone(tx, key)) {
      return false;
    }
    VersionRow held = tx.get(Schema.VERSIONS, key);
    if (held != null) {
      merge(tx, at, held, version.getMetadata());
    }
    return held == null;
  }

  /** The deepest is shown first, which makes all that are missing at once. */
  private static void mergeParents(
      Transaction tx, List<BucketPath> parents, List<VersionMetadata> theirs) {
    Deque<BucketPath> changed = new ArrayDeque<>();
    for (int i = 0; i < parents.size(); i++) {
      if (save(tx, parents.get(i), Versions.directoryRow(tx, parents.get(i)), theirs.get(i))) {
        changed.push(parents.get(i));
      }
    }
    changed.forEach(parent -> Showing.refresh(tx, parent));
  }

  private static void merge(Transaction tx, BucketPath at, VersionRow row, VersionMetadata theirs) {
    if (save(tx, at, row, theirs)) {
      Showing.refresh(tx, at);
    }
  }

  /** Returns whether theirs had any news. */
  private static boolean save(
      Transaction tx, BucketPath at, VersionRow row, VersionMetadata theirs) {
    VersionMetadata merged = LastWriter.merged(row.getVersion().getMetadata(), theirs);
    boolean hasNews = !merged.equals(row.getVersion().getMetadata());
    if (hasNews) {
      Stacks.save(tx, at.bucket(), Versions.with(row, merged));
    }
    return hasNews;
  }

  private static VersionMetadata withEarly(View view, VersionKey key, Version version) {
    AbsentRow absent = view.get(Schema.ABSENT_VERSIONS, key);
    return absent == null
        ? version.getMetadata()
        : LastWriter.merged(version.getMetadata(), absent.getEarly());
  }

  private static void forgetOwnPurge(Transaction tx, VersionKey key) {
    AbsentRow absent = tx.get(Schema.ABSENT_VERSIONS, key);
    if (absent != null && absent.hasPurgedEverywhere() && !absent.getPurgedEverywhere()) {
      tx.delete(Schema.ABSENT_VERSIONS, key);
    }
  }

  /** A hold or a retention here outweighs another site's purge, unless that site has lifted it. */
  private static void purge(Transaction tx, BucketPath at, Version version) throws EbbException {
    VersionKey key = at.key(version.getId());
    VersionRow row = tx.get(Schema.VERSIONS, key);
    if (row != null && row.getPurging()) {
      return;
    }
    if (row != null) {
      VersionMetadata merged =
          LastWriter.merged(row.getVersion().getMetadata(), version.getMetadata());
      VersionEdits.checkUnlocked(tx, at, Versions.with(row, merged));
      Versions.purge(tx, at, row, /* tellTargets= */ false);
    }
    Stacks.leaveTombstone(tx, key, /* everywhere= */ true);
  }

  private OfferResponse accept(
      Transaction tx, BucketPath at, Version version, long lostPin, LeaseRow.Builder lease)
      throws EbbException {
    if (version.getKind() == Version.Kind.DELETE_MARKER) {
      store(tx, at, Versions.rowOf(tx, version));
      return STORED;
    }

    VersionRow base = baseOf(tx, at, version, /* mending= */ lostPin != 0);
    if (base != null && version.getBase().getSharedLength() == version.getLength()) {
      take(tx, at, version, lostPin, Versions.asFile(tx, base).build());
      return STORED;
    }

    InodeRow file =
        base != null && canGoOn(tx, base, version)
            ? reopened(tx, at, base, lease)
            : created(tx, at);
    lease.setTarget(Showing.targetAt(at).setReplica(version).setLostPin(lostPin));
    return OfferResponse.newBuilder()
        .setUpload(leases.grant(tx, file, lease.build(), /* versioned= */ true))
        .build();
  }

  private @Nullable VersionRow baseOf(View view, BucketPath at, Version version, boolean mending) {
    Base base = version.getBase();
    VersionRow row =
        version.hasBase()
            ? view.get(Schema.VERSIONS, at.with(base.getPath()).key(base.getId()))
            : null;
    if (row == null
        || row.getContent() == 0
        || row.getVersion().getLength() < base.getSharedLength()) {
      return null;
    }
    // Only mending is worth holding up other edits for, while a very long file is checked.
    boolean checks =
        mending
            || Contents.sealedBlocks(view, Versions.asFile(view, row).build())
                <= Limits.MAX_BLOCKS_PER_EDIT;
    return checks && LostBytes.afflicts(view, blocks, row) ? null : row;
  }

  private static boolean canGoOn(View view, VersionRow base, Version version) {
    InodeRow file = Versions.asFile(view, base).build();
    int blocks = Contents.sealedBlocks(view, file);
    // Half the limit leaves room for the new blocks, which are cut otherwise than at the source.
    return base.getVersion().getLength() == version.getBase().getSharedLength()
        && blocks < Limits.MAX_BLOCKS_PER_FILE / 2
        && (SharedContents.isExtensible(view, file) || SharedContents.canBranch(view, file));
  }

  /** An open file with the bytes of a version that is here, and no entry. */
  private static InodeRow reopened(
      Transaction tx, BucketPath at, VersionRow base, LeaseRow.Builder lease) throws EbbException {
    SharedContents.refer(tx, base.getContent());
    Inode file = Inode.unpublished(Versions.asFile(tx, base).setId(Inode.newId(tx)).build());
    file.insert(tx);
    file = SharedContents.makeExtensible(tx, file, at.toString());
    History.addingTo(base.getVersion(), lease.setStart(file.row().getLength()));
    return file.update(tx, file.row().toBuilder().setOpen(true)).row();
  }

  private InodeRow created(Transaction tx, BucketPath at) {
    InodeRow file =
        writes.withDefaultContent(tx, InodeRow.newBuilder().setId(Inode.newId(tx)), at.trail(tx));
    Inode.unpublished(file).insert(tx);
    return file;
  }

  /** Ends the file that took a version's bytes. Another worker may have been quicker with them. */
  static void complete(Transaction tx, Inode file, LeaseRow lease, OptionalInt written)
      throws EbbException {
    Version version = lease.getTarget().getReplica();
    BucketPath at = BucketPath.of(tx, lease.getTarget().getDirectory(), version.getPath());
    Version.Builder arrived = History.closed(file.row(), lease, written);
    if (arrived.getLength() != version.getLength()
        || (arrived.hasChecksum()
            && version.hasChecksum()
            && arrived.getChecksum() != version.getChecksum())) {
      throw new EbbException(
          CHECKSUM_MISMATCH,
          "%s: The %,d bytes that arrived do not have the length and checksum of the version %s;"
              + " write the file again at the source.",
          at,
          arrived.getLength(),
          version.getId());
    }

    Version.Builder summed = version.toBuilder();
    if (arrived.hasChecksum()) {
      summed.setChecksum(arrived.getChecksum());
    }
    take(tx, at, summed.build(), lease.getTarget().getLostPin(), file.row());
    Garbage.discard(tx, file);
  }

  /** Stores a version with the content of {@code file}, or mends it, if either is still needed. */
  private static void take(
      Transaction tx, BucketPath at, Version version, long lostPin, InodeRow file) {
    if (isWanted(tx, at, version)) {
      store(tx, at, Versions.pinned(tx, at, version, file));
      return;
    }
    VersionRow held = tx.get(Schema.VERSIONS, at.key(version.getId()));
    if (lostPin != 0 && held != null && held.getPin() == lostPin) {
      LostBytes.replace(tx, at, held, file);
    }
  }

  private static void store(Transaction tx, BucketPath at, VersionRow.Builder row) {
    VersionKey key = at.key(row.getVersion().getId());
    VersionMetadata metadata = withEarly(tx, key, row.getVersion());
    if (tx.get(Schema.ABSENT_VERSIONS, key) != null) {
      tx.delete(Schema.ABSENT_VERSIONS, key);
    }
    Stacks.save(tx, at.bucket(), Versions.with(row.setReplica(true).build(), metadata));
    Showing.refresh(tx, at);
  }
}
