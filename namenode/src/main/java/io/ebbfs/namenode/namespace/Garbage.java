package io.ebbfs.namenode.namespace;

import io.ebbfs.namenode.editlog.ExtentKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.history.Outbox;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.GarbageRow;
import java.util.List;

/**
 * Removes or updates many rows: a few at once, and the rest through a queue that is worked in
 * slices.
 */
public final class Garbage {
  /** Entries and blocks. Small enough that the clients' edits behind a slice hardly wait. */
  private static final int SLICE = 256;

  /** A content of so few blocks goes with its file, which saves an edit. */
  private static final int FEW_BLOCKS = 2;

  private Garbage() {}

  /** Removes an entry, with everything that it holds. The writer of a file loses its lease. */
  static void discard(Transaction tx, Inode inode) {
    unlink(tx, inode);
    if (inode.row().getLevelsBelow() > 0) {
      enqueue(tx, GarbageRow.newBuilder().setDirectory(inode.id()));
    }
  }

  /** As {@link #discard}, but a directory's entries are left to the caller. */
  static void unlink(Transaction tx, Inode inode) {
    tx.delete(Schema.ENTRIES, inode.key());
    tx.delete(Schema.INODES, inode.id());
    tx.put(Schema.COUNTERS, Counter.INODES, tx.get(Counter.INODES) - 1);
    Policies.drop(tx, inode);
    if (inode.row().getOpen()) {
      OpenFile.openBlock(tx, inode).ifPresent(block -> tx.delete(Schema.BLOCKS, block));
      tx.delete(Schema.LEASES, inode.id());
    }
    if (!inode.isDirectory()) {
      release(tx, inode.row().getContent());
    }
  }

  static void release(Transaction tx, long id) {
    ContentRow content = tx.require(Schema.CONTENTS, id);
    if (content.getReferences() > 1) {
      tx.put(
          Schema.CONTENTS,
          id,
          content.toBuilder().setReferences(content.getReferences() - 1).build());
      SharedContents.trim(tx, id);
      return;
    }
    tx.delete(Schema.CONTENTS, id);
    if (content.getSealedBlocks() > FEW_BLOCKS) {
      enqueue(tx, GarbageRow.newBuilder().setContent(id));
    } else if (content.getSealedBlocks() > 0) {
      deleteBlocks(tx, id, Contents.extents(tx, id, 0, content.getSealedBlocks()));
    }
  }

  /** Frees what a content has past {@code length}. */
  static void cut(Transaction tx, long id, long length) {
    Contents.splitAt(tx, id, length);
    ContentRow content = tx.require(Schema.CONTENTS, id);
    tx.put(Schema.CONTENTS, id, content.toBuilder().setCuts(content.getCuts() + 1).build());
    begin(tx, GarbageRow.newBuilder().setCutContent(id).setAfterOffset(length));
  }

  /** Does the first slice of some work in this edit, and queues the rest. */
  public static void begin(Transaction tx, GarbageRow.Builder work) {
    if (advance(tx, work, SLICE) == SLICE) {
      enqueue(tx, work);
    }
  }

  static void enqueue(Transaction tx, GarbageRow.Builder garbage) {
    tx.put(Schema.GARBAGE, tx.next(Counter.GARBAGE_QUEUED), garbage.build());
  }

  /** Works off one slice, and returns the position up to which the queue is done. */
  public static long reclaim(Transaction tx) {
    long done = tx.get(Counter.GARBAGE_RECLAIMED);
    int budget = SLICE;
    while (budget > 0) {
      GarbageRow row = tx.get(Schema.GARBAGE, done + 1);
      if (row == null) {
        break;
      }
      // The row remembers its place, or each slice would wade through the tombstones of the last.
      GarbageRow.Builder rest = row.toBuilder();
      int removed = advance(tx, rest, budget);
      boolean unfinished = removed == budget;
      if (unfinished && !rest.hasRestamps()) {
        tx.put(Schema.GARBAGE, done + 1, rest.build());
      } else {
        done = tx.next(Counter.GARBAGE_RECLAIMED);
        tx.delete(Schema.GARBAGE, done);
        if (unfinished) {
          // To the back, so that deleted files wait for one slice of a change of policy at most.
          enqueue(tx, rest);
        }
      }
      budget -= removed + 1;
    }
    return done;
  }

  /** Returns how many items it did. Fewer than the limit means that none is left. */
  private static int advance(Transaction tx, GarbageRow.Builder rest, int limit) {
    return switch (rest.getOfCase()) {
      case DIRECTORY ->
          rest.getBucket() == 0
              ? reclaimEntries(tx, rest, limit)
              : BucketWalks.markDeleted(tx, rest, limit);
      case ADOPTED_DIRECTORY -> BucketWalks.adopt(tx, rest, limit);
      case DELETED_BUCKET -> Buckets.reclaim(tx, rest.getDeletedBucket(), limit);
      case REMOVED_RULE -> reclaimOutbox(tx, rest, limit);
      case CONTENT -> reclaimBlocks(tx, rest.getContent(), rest, limit);
      case CUT_CONTENT -> reclaimTail(tx, rest, limit);
      case RESTAMPED_CONTENT ->
          Contents.restamp(
              tx, rest.getRestampedContent(), rest.getAfterOffset(), limit, rest::setAfterOffset);
      case RESTAMPS -> Restamps.advance(tx, limit);
      case OF_NOT_SET -> throw new IllegalStateException("garbage of no kind");
    };
  }

  private static int reclaimEntries(Transaction tx, GarbageRow.Builder rest, int limit) {
    List<Inode> children = Inode.childrenAfter(tx, rest.getDirectory(), rest.getAfterName(), limit);
    for (Inode child : children) {
      discard(tx, child);
      rest.setAfterName(child.key().name());
    }
    return children.size();
  }

  private static int reclaimOutbox(Transaction tx, GarbageRow.Builder rest, int limit) {
    long rule = rest.getRemovedRule();
    List<Long> positions =
        Outbox.abandon(tx, rest.getBucket(), rule, rest.getAfterOffset(), Long.MAX_VALUE, limit);
    positions.forEach(rest::setAfterOffset);
    if (positions.size() < limit) {
      tx.delete(Schema.BACKLOGS, rule);
    }
    return positions.size();
  }

  private static int reclaimTail(Transaction tx, GarbageRow.Builder rest, int limit) {
    long id = rest.getCutContent();
    int removed = reclaimBlocks(tx, id, rest, limit);
    ContentRow content = tx.get(Schema.CONTENTS, id);
    if (content != null) {
      tx.put(
          Schema.CONTENTS,
          id,
          content.toBuilder()
              .setSealedBlocks(content.getSealedBlocks() - removed)
              .setCuts(content.getCuts() - (removed < limit ? 1 : 0))
              .build());
    }
    return removed;
  }

  private static int reclaimBlocks(
      Transaction tx, long content, GarbageRow.Builder rest, int limit) {
    List<Contents.Extent> extents = Contents.extents(tx, content, rest.getAfterOffset(), limit);
    deleteBlocks(tx, content, extents);
    if (!extents.isEmpty()) {
      rest.setAfterOffset(extents.get(extents.size() - 1).end());
    }
    return extents.size();
  }

  private static void deleteBlocks(Transaction tx, long content, List<Contents.Extent> extents) {
    for (Contents.Extent extent : extents) {
      tx.delete(Schema.EXTENTS, new ExtentKey(content, extent.end()));
      SharedBlocks.drop(tx, extent.block(), content);
    }
  }
}
