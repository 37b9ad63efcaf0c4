package io.ebbfs.namenode.namespace;

import static java.util.Objects.requireNonNullElse;

import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.LastWriter;
import io.ebbfs.namenode.history.Outbox;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.namenode.history.VersionIds;
import io.ebbfs.proto.Base;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.List;

/**
 * Adds versions and markers to the stacks of paths. What ordinary clients see is the caller's care.
 */
final class Versions {
  private Versions() {}

  /** A closed file as a version, with no id yet. */
  static Version.Builder of(InodeRow file) {
    return Version.newBuilder().setLength(file.getLength()).setMetadata(attributesOf(file));
  }

  static VersionMetadata.Builder attributesOf(InodeRow inode) {
    return withAttributes(VersionMetadata.getDefaultInstance(), inode);
  }

  /** A directory's time of change is each site's own. */
  static VersionMetadata.Builder withAttributes(VersionMetadata metadata, InodeRow inode) {
    VersionMetadata.Builder changed =
        metadata.toBuilder()
            .setOwner(inode.getOwner())
            .setGroup(inode.getGroup())
            .setMode(inode.getMode());
    return inode.getContent() == 0 ? changed : changed.setModifiedMillis(inode.getModifiedMillis());
  }

  /** A version with the bytes of another up to {@code length}, which may be all of them. */
  static Version.Builder madeFrom(Version base, InodeRow file) {
    Version.Builder version =
        of(file).setBase(baseOf(base, Math.min(base.getLength(), file.getLength())));
    return base.hasChecksum() && base.getLength() == file.getLength()
        ? version.setChecksum(base.getChecksum())
        : version;
  }

  static Base baseOf(Version version, long sharedLength) {
    return Base.newBuilder()
        .setPath(version.getPath())
        .setId(version.getId())
        .setSharedLength(sharedLength)
        .build();
  }

  /** Makes the newest version of a path, with the content of {@code file}. */
  static VersionRow add(Transaction tx, BucketPath at, InodeRow file, Version.Builder version) {
    return add(tx, at, file, version, VersionIds.next(tx, at.bucket()));
  }

  static VersionRow add(
      Transaction tx, BucketPath at, InodeRow file, Version.Builder version, String id) {
    VersionRow row = pinned(tx, at, version.setPath(at.path()).setId(id).build(), file).build();
    return Outbox.saveAndAnnounce(tx, at.bucket(), row);
  }

  /** As {@link #add}, for the file that is at the path. Returns it, as showing the version. */
  static Inode addShown(Transaction tx, BucketPath at, Inode file, Version.Builder version) {
    return showing(tx, file, add(tx, at, file.row(), version));
  }

  static Inode showing(Transaction tx, Inode file, VersionRow version) {
    return file.update(tx, file.row().toBuilder().setVersion(version.getVersion().getId()));
  }

  /** The row to save for a version that has the content of {@code file}. */
  static VersionRow.Builder pinned(Transaction tx, BucketPath at, Version version, InodeRow file) {
    return rowOf(tx, version)
        .setContent(file.getContent())
        .setBlockSize(file.getBlockSize())
        .setPin(
            SharedContents.pin(
                tx, file.getContent(), version.getLength(), at.key(version.getId())));
  }

  static VersionRow.Builder rowOf(Transaction tx, Version version) {
    return VersionRow.newBuilder().setVersion(version).setStoredMillis(tx.nowMillis());
  }

  /** The marker belongs to the owner of the file that it hides. */
  static void addMarker(Transaction tx, BucketPath at, InodeRow file, long clock) {
    Version marker =
        Version.newBuilder()
            .setPath(at.path())
            .setId(VersionIds.at(tx, at.bucket(), clock))
            .setKind(Version.Kind.DELETE_MARKER)
            .setMetadata(attributesOf(file).setModifiedMillis(tx.nowMillis()))
            .build();
    Outbox.saveAndAnnounce(tx, at.bucket(), rowOf(tx, marker).build());
  }

  /** Changes a version's metadata at this site. Returns it as it is then. */
  static VersionRow change(
      Transaction tx, long bucket, VersionRow row, VersionMetadata.Builder changed) {
    VersionMetadata old = row.getVersion().getMetadata();
    return changed.build().equals(old)
        ? row
        : Outbox.saveAndAnnounce(
            tx,
            bucket,
            with(row, LastWriter.stamped(old, changed.build(), VersionIds.next(tx, bucket))));
  }

  /** Records that a directory was made, with these attributes, at that moment. */
  static void noteMade(
      Transaction tx, BucketPath at, VersionMetadata.Builder attributes, long clock) {
    String stamp = VersionIds.at(tx, at.bucket(), clock);
    boolean isFirst = Stacks.directory(tx, at.bucket(), at.path()) == null;
    for (int field :
        List.of(
            VersionMetadata.OWNER_FIELD_NUMBER,
            VersionMetadata.GROUP_FIELD_NUMBER,
            VersionMetadata.MODE_FIELD_NUMBER)) {
      attributes.putChanged(
          field, isFirst ? LastWriter.ofFirstMaking(attributes.getMode(), stamp) : stamp);
    }
    note(tx, at, attributes.setPresent(true), stamp);
  }

  static void noteRemoved(Transaction tx, BucketPath at, long clock) {
    note(tx, at, VersionMetadata.newBuilder(), VersionIds.at(tx, at.bucket(), clock));
  }

  /** It is merged in, as a large tree is marked some time after its delete. */
  private static void note(
      Transaction tx, BucketPath at, VersionMetadata.Builder news, String stamp) {
    VersionRow row = directoryRow(tx, at);
    news.putChanged(VersionMetadata.PRESENT_FIELD_NUMBER, stamp);
    VersionMetadata merged = LastWriter.merged(row.getVersion().getMetadata(), news.build());
    Outbox.saveAndAnnounce(
        tx, at.bucket(), with(row.toBuilder().setReplica(false).build(), merged));
  }

  /** A blank one if the path has never been a directory. */
  static VersionRow directoryRow(Transaction tx, BucketPath at) {
    Version blank =
        Version.newBuilder()
            .setPath(at.path())
            .setId(VersionIds.DIRECTORY)
            .setKind(Version.Kind.DIRECTORY)
            .build();
    return requireNonNullElse(
        Stacks.directory(tx, at.bucket(), at.path()), rowOf(tx, blank).setReplica(true).build());
  }

  static VersionRow with(VersionRow row, VersionMetadata metadata) {
    return row.toBuilder().setVersion(row.getVersion().toBuilder().setMetadata(metadata)).build();
  }

  /**
   * Frees a version's bytes, and removes it as {@link Outbox#purge} does. Returns whether it stays.
   */
  static boolean purge(Transaction tx, BucketPath at, VersionRow row, boolean tellTargets) {
    SharedContents.unpin(tx, row);
    boolean stays = Outbox.purge(tx, at.bucket(), row, tellTargets);
    Showing.refresh(tx, at);
    return stays;
  }

  /** What a file that shows this version has in its row, but for an id. */
  static InodeRow.Builder asFile(View view, VersionRow row) {
    return shownWith(InodeRow.newBuilder().setContent(row.getContent()), row)
        .setVersion(row.getVersion().getId())
        .setLength(row.getVersion().getLength())
        .setBlockSize(row.getBlockSize())
        .setReplication(view.require(Schema.CONTENTS, row.getContent()).getReplication());
  }

  static InodeRow.Builder shownWith(InodeRow.Builder inode, VersionRow row) {
    VersionMetadata metadata = row.getVersion().getMetadata();
    inode.setOwner(metadata.getOwner()).setGroup(metadata.getGroup()).setMode(metadata.getMode());
    return Stacks.isFile(row) ? inode.setModifiedMillis(metadata.getModifiedMillis()) : inode;
  }
}
