package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.VersionIds;
import io.ebbfs.proto.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a rename into, within or out of a bucket adds to its history. History stays with the path.
 */
final class Moves {
  private Moves() {}

  /** The tree is at its new place already. At least one of the two is in a bucket. */
  static void record(Transaction tx, Trail source, Trail target, Inode moved) throws EbbException {
    BucketPath from = BucketPath.within(source).orElse(null);
    BucketPath to = BucketPath.within(target).orElse(null);
    if (from == null && to == null) {
      return;
    }

    List<Subtree.Entry> entries = listed(tx, source.path(), target.path(), moved);
    if (to == null) {
      checkFewBlocks(tx, source.path(), entries);
    }
    for (Subtree.Entry entry : entries) {
      Inode inode =
          from == null ? entry.inode() : History.adopt(tx, entry.below(from), entry.inode());
      if (to == null) {
        leave(tx, inode, source.path() + entry.path());
      } else {
        arrive(tx, from == null ? null : entry.below(from), entry.below(to), inode);
      }
      if (from != null) {
        History.markGone(tx, entry.below(from), inode, VersionIds.tick(tx, from.bucket()));
      }
    }

    if (from != null) {
      History.uncover(tx, from, entries);
      Showing.refresh(tx, from.parent());
    }
  }

  private static List<Subtree.Entry> listed(View view, EbbPath source, EbbPath target, Inode moved)
      throws EbbException {
    int topChars = Math.max(source.toString().length(), target.toString().length());
    return Subtree.of(view, moved, Limits.MAX_BUCKET_RENAME_ENTRIES)
        .filter(
            all ->
                all.stream().mapToLong(entry -> topChars + entry.path().length()).sum()
                    <= Limits.MAX_BUCKET_RENAME_PATH_CHARS)
        .orElseThrow(
            () ->
                new EbbException(
                    REFUSED,
                    "%s: In a bucket, one rename moves at most %,d files and directories, with %,d"
                        + " characters in their paths; move it in parts.",
                    source,
                    Limits.MAX_BUCKET_RENAME_ENTRIES,
                    Limits.MAX_BUCKET_RENAME_PATH_CHARS));
  }

  private static void checkFewBlocks(View view, EbbPath source, List<Subtree.Entry> entries)
      throws EbbException {
    long blocks =
        entries.stream()
            .filter(entry -> !entry.inode().isDirectory())
            .mapToLong(entry -> Contents.sealedBlocks(view, entry.inode().row()))
            .sum();
    if (blocks > Limits.MAX_BLOCKS_PER_EDIT) {
      throw SharedContents.tooManyToPart(source.toString());
    }
  }

  /** Outside buckets, a file is alone with its content. */
  private static void leave(Transaction tx, Inode inode, String name) throws EbbException {
    if (!inode.isDirectory()) {
      SharedContents.fork(tx, inode.update(tx, inode.row().toBuilder().clearVersion()), name);
    }
  }

  /** An open file gets its version when it is closed. One from outside brings its earlier bytes. */
  private static void arrive(
      Transaction tx, @Nullable BucketPath from, BucketPath to, Inode inode) {
    if (inode.isDirectory()) {
      History.noteDirectory(tx, to, inode);
    } else if (from == null) {
      History.asLastClosed(tx, inode)
          .ifPresent(
              file -> Versions.showing(tx, inode, Versions.add(tx, to, file, Versions.of(file))));
    } else if (!inode.row().getOpen()) {
      Version before = History.shownBy(tx, from, inode).getVersion();
      Version.Builder version = Versions.madeFrom(before, inode.row());
      version.getMetadataBuilder().putAllTags(before.getMetadata().getTagsMap());
      Versions.addShown(tx, to, inode, version);
    }
  }
}
