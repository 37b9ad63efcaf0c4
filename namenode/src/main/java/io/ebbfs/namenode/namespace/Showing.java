package io.ebbfs.namenode.namespace;

import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.proto.Base;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import io.ebbfs.proto.rows.VersionRow;

/**
 * Makes the tree show what a bucket's histories say, after they have changed behind it.
 *
 * <p>A name is a directory if it was last made as one, or if anything below it shows. Otherwise it
 * is its newest version, unless that is a marker. That depends on nothing but the histories, so
 * sites whose histories agree show the same. Only an open file stays in spite of them, until its
 * close makes it the newest.
 */
final class Showing {
  private Showing() {}

  static void refresh(Transaction tx, BucketPath path) {
    BucketPath at = path;
    while (!at.isBucket() && refreshOne(tx, at)) {
      at = at.parent();
    }
  }

  /** Returns whether the name has gone, so that its directory may have to go too. */
  private static boolean refreshOne(Transaction tx, BucketPath at) {
    Trail trail = at.trail(tx);
    Inode shown = trail.exists() ? History.beforeChange(tx, trail) : null;
    VersionRow directory = Stacks.directory(tx, at.bucket(), at.path());
    if (directory != null
        && (directory.getVersion().getMetadata().getPresent()
            || (shown != null && shown.hasChildren(tx)))) {
      giveAttributes(
          tx, shown != null && shown.isDirectory() ? shown : makeDirectory(tx, at), directory);
      return false;
    }
    if (shown != null && shown.row().getOpen()) {
      return false;
    }

    VersionRow file = Stacks.newest(tx, at.bucket(), at.path()).filter(Stacks::isFile).orElse(null);
    if (file == null) {
      if (shown != null) {
        Garbage.discard(tx, shown);
        Tree.touch(tx, trail.parent());
      }
      return shown != null;
    }
    if (shown != null && shown.row().getVersion().equals(file.getVersion().getId())) {
      giveAttributes(tx, shown, file);
    } else if (shown != null && isAppendTo(shown, file.getVersion().getBase())) {
      extend(tx, shown, file);
    } else {
      showFile(tx, at, file);
    }
    return false;
  }

  /** For a version that has another content now. An open file keeps the one that it has. */
  static void showAnew(Transaction tx, BucketPath at, VersionRow version) {
    Trail trail = at.trail(tx);
    InodeRow last = trail.at(trail.reached()).row();
    if (trail.exists()
        && !last.getOpen()
        && last.getVersion().equals(version.getVersion().getId())) {
      showFile(tx, at, version);
    }
  }

  private static void giveAttributes(Transaction tx, Inode inode, VersionRow row) {
    InodeRow.Builder changed = Versions.shownWith(inode.row().toBuilder(), row);
    if (!changed.build().equals(inode.row())) {
      inode.update(tx, changed);
    }
  }

  private static boolean isAppendTo(Inode shown, Base base) {
    return !shown.isDirectory()
        && shown.row().getVersion().equals(base.getId())
        && shown.row().getLength() == base.getSharedLength();
  }

  /**
   * The file stays the same one, so that its readers go on, as they do where it was appended to.
   */
  private static void extend(Transaction tx, Inode shown, VersionRow version) {
    SharedContents.refer(tx, version.getContent());
    InodeRow.Builder longer =
        shown.row().toBuilder().mergeFrom(Versions.asFile(tx, version).build());
    Inode file =
        shown.update(
            tx,
            Versions.shownWith(longer, version)
                .setGeneration(Math.max(shown.row().getGeneration() + 1, tx.txid())));
    Restamps.stampFile(tx, file, tx.require(Schema.CONTENTS, shown.row().getContent()).getPolicy());
    Garbage.release(tx, shown.row().getContent());
  }

  private static void showFile(Transaction tx, BucketPath at, VersionRow version) {
    makeDirectory(tx, at.parent());
    Trail trail = at.trail(tx);
    SharedContents.refer(tx, version.getContent());
    InodeRow file =
        Versions.asFile(tx, version)
            .setId(Inode.newId(tx))
            .setGeneration(tx.txid())
            .setPolicyChanges(tx.get(Counter.POLICY_CHANGES))
            .build();
    Restamps.stampFile(tx, Tree.place(tx, trail, file), Policies.forNewFile(trail));
  }

  /** With its parents, in place of any file that is in the way. */
  private static Inode makeDirectory(Transaction tx, BucketPath at) {
    Trail found = at.trail(tx);
    Inode last = found.at(found.reached());
    if (last.row().getOpen()) {
      displace(tx, at.along(found, found.reached()), last);
    } else if (!last.isDirectory()) {
      Garbage.discard(tx, History.adopt(tx, at.along(found, found.reached()), last));
    } else if (found.exists()) {
      return last;
    }

    Trail trail = at.trail(tx);
    Tree.linkMissing(
        tx,
        trail,
        trail.depth(),
        depth ->
            Versions.shownWith(
                InodeRow.newBuilder().setId(Inode.newId(tx)).setModifiedMillis(tx.nowMillis()),
                Versions.directoryRow(tx, at.along(trail, depth))));
    return at.trail(tx).at(trail.depth());
  }

  /** The writer goes on, and what it writes becomes a version behind the directory. */
  private static void displace(Transaction tx, BucketPath at, Inode file) {
    LeaseRow.Target.Builder target = targetAt(at).setDisplaced(true);
    tx.put(
        Schema.LEASES,
        file.id(),
        tx.require(Schema.LEASES, file.id()).toBuilder().setTarget(target).build());
    tx.delete(Schema.ENTRIES, file.key());
    Inode.unpublished(file.row()).insert(tx);
  }

  /**
   * For a file that has no entry while it is written, whatever becomes of the directories above it.
   */
  static LeaseRow.Target.Builder targetAt(BucketPath at) {
    return LeaseRow.Target.newBuilder().setDirectory(at.bucket()).setName(at.path().substring(1));
  }
}
