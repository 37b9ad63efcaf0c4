package io.ebbfs.namenode.namespace;

import io.ebbfs.common.Checksums;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.namenode.history.VersionIds;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.rows.BucketRow;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** What ordinary changes of files and directories add to a bucket. Outside one, nothing. */
final class History {
  /** A deleted tree of so few entries has its markers from the same edit. */
  private static final int FEW_ENTRIES = 256;

  private History() {}

  /**
   * Gives a file or directory that is older than its bucket its first version. Whatever changes one
   * calls this first, so nothing waits for the walk that does it for the rest.
   */
  static Inode adopt(Transaction tx, BucketPath at, Inode inode) {
    BucketRow bucket = tx.require(Schema.BUCKETS, at.bucket());
    if (inode.isDirectory()) {
      if (Stacks.directory(tx, at.bucket(), at.path()) == null) {
        Versions.noteMade(tx, at, Versions.attributesOf(inode.row()), bucket.getFirstClock());
      }
      return inode;
    }
    if (inode.id() > bucket.getLastOldInode() || !inode.row().getVersion().isEmpty()) {
      return inode;
    }
    return asLastClosed(tx, inode)
        .map(
            file ->
                Versions.add(
                    tx,
                    at,
                    file,
                    Versions.of(file),
                    VersionIds.at(tx, at.bucket(), bucket.getFirstClock())))
        .map(first -> Versions.showing(tx, inode, first))
        .orElse(inode);
  }

  /** Without what a writer has added since. Empty if it had no bytes before its writer. */
  static Optional<InodeRow> asLastClosed(View view, Inode file) {
    if (!file.row().getOpen()) {
      return Optional.of(file.row());
    }
    long start = view.require(Schema.LEASES, file.id()).getStart();
    return start == 0
        ? Optional.empty()
        : Optional.of(file.row().toBuilder().setLength(start).build());
  }

  /** For a change that comes through the histories, and not through the tree. */
  static void adoptWayTo(Transaction tx, BucketPath at) {
    if (tx.require(Schema.BUCKETS, at.bucket()).getUnfinished() > 0) {
      Trail trail = at.trail(tx);
      for (int depth = at.rootDepth() + 1; depth <= trail.reached(); depth++) {
        adopt(tx, at.along(trail, depth), trail.at(depth));
      }
    }
  }

  /** Returns the end of the trail, which is about to be changed or replaced. */
  static Inode beforeChange(Transaction tx, Trail trail) {
    Inode inode = trail.at(trail.depth());
    return BucketPath.within(trail).map(at -> adopt(tx, at, inode)).orElse(inode);
  }

  /** That of a closed file which has been adopted. */
  static VersionRow shownBy(View view, BucketPath at, Inode file) {
    return view.require(Schema.VERSIONS, at.key(file.row().getVersion()));
  }

  /** The trail is from before they were made, down to {@code depth}. */
  static void madeDirectories(Transaction tx, Trail before, int depth) {
    Optional<BucketPath> end = BucketPath.within(before);
    if (end.isPresent()) {
      Trail made = Trail.asFarAsItGoes(tx, before.pathAt(depth));
      for (int at = before.reached() + 1; at <= depth; at++) {
        noteDirectory(tx, end.get().along(made, at), made.at(at));
      }
    }
  }

  static void noteDirectory(Transaction tx, BucketPath at, Inode directory) {
    Versions.noteMade(
        tx, at, Versions.attributesOf(directory.row()), VersionIds.tick(tx, at.bucket()));
  }

  /** An open file's attributes go into the version that its close makes. */
  static void changedAttributes(Transaction tx, BucketPath at, Inode inode) {
    if (!inode.row().getOpen()) {
      VersionRow row =
          inode.isDirectory()
              ? Versions.directoryRow(tx, at).toBuilder().setReplica(false).build()
              : shownBy(tx, at, inode);
      Versions.change(
          tx,
          at.bucket(),
          row,
          Versions.withAttributes(row.getVersion().getMetadata(), inode.row()));
    }
  }

  /** The version that a file has become by its close. */
  static Version.Builder closed(InodeRow file, LeaseRow lease, OptionalInt written) {
    Version.Builder version = Versions.of(file);
    if (lease.hasBase()) {
      version.setBase(lease.getBase());
    }
    if (written.isPresent() && (lease.getStart() == 0 || lease.hasChecksum())) {
      version.setChecksum(
          Checksums.join(
              lease.getChecksum(), written.getAsInt(), file.getLength() - lease.getStart()));
    }
    return version;
  }

  /** Has a lease remember the version that its writer adds to. */
  static LeaseRow.Builder addingTo(Version base, LeaseRow.Builder lease) {
    lease.setBase(Versions.baseOf(base, base.getLength()));
    return base.hasChecksum() ? lease.setChecksum(base.getChecksum()) : lease;
  }

  /** Removes a file or a tree from a bucket, where each file leaves a marker. */
  static void delete(Transaction tx, BucketPath at, Inode inode) {
    long clock = VersionIds.tick(tx, at.bucket());
    Optional<List<Subtree.Entry>> few = Subtree.of(tx, inode, FEW_ENTRIES);
    if (few.isEmpty()) {
      BucketWalks.delete(tx, at, inode, clock);
    } else {
      few.get().forEach(entry -> markGone(tx, entry.below(at), entry.inode(), clock));
      Garbage.discard(tx, inode);
      uncover(tx, at, few.get());
    }
    Showing.refresh(tx, at.parent());
  }

  /** Returns the inode, adopted. */
  static Inode markGone(Transaction tx, BucketPath at, Inode gone, long clock) {
    Inode inode = adopt(tx, at, gone);
    if (inode.isDirectory()) {
      Versions.noteRemoved(tx, at, clock);
    } else if ((!inode.row().getOpen() && !inode.row().getVersion().isEmpty())
        || Stacks.newest(tx, at.bucket(), at.path()).filter(Stacks::isFile).isPresent()) {
      Versions.addMarker(tx, at, inode.row(), clock);
    }
    return inode;
  }

  /**
   * Shows other sites' files that the directories of a tree had hidden, now that those have gone.
   */
  static void uncover(Transaction tx, BucketPath top, List<Subtree.Entry> gone) {
    gone.stream()
        .filter(entry -> entry.inode().isDirectory())
        .forEach(entry -> Showing.refresh(tx, entry.below(top)));
  }
}
