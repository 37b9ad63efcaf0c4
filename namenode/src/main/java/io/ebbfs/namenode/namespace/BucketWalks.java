package io.ebbfs.namenode.namespace;

import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.rows.BucketRow;
import io.ebbfs.proto.rows.GarbageRow;
import java.util.List;

/**
 * Goes through large trees of a bucket in slices, from the queue of {@link Garbage}. The versions
 * and markers that it adds bear the clock of the edit that began it, so they take the places that
 * they would have had in that edit.
 */
final class BucketWalks {
  private BucketWalks() {}

  static void beginAdoption(Transaction tx, long bucket) {
    Garbage.begin(tx, counted(tx, bucket, GarbageRow.newBuilder().setAdoptedDirectory(bucket)));
  }

  /** A directory that has left the bucket meanwhile had its files adopted by that. */
  static int adopt(Transaction tx, GarbageRow.Builder rest, int limit) {
    long directory = rest.getAdoptedDirectory();
    BucketPath at =
        BucketPath.ofInode(tx, directory)
            .filter(it -> it.bucket() == rest.getBucket())
            .orElse(null);
    if (at == null) {
      return finishIfShort(tx, rest, 0, limit);
    }

    List<Inode> children = Inode.childrenAfter(tx, directory, rest.getAfterName(), limit);
    for (Inode child : children) {
      History.adopt(tx, at.child(child.key().name()), child);
      if (child.row().getLevelsBelow() > 0) {
        Garbage.enqueue(
            tx, counted(tx, at.bucket(), GarbageRow.newBuilder().setAdoptedDirectory(child.id())));
      }
      rest.setAfterName(child.key().name());
    }
    return finishIfShort(tx, rest, children.size(), limit);
  }

  /** Unlinks an entry that was deleted at that moment. What it holds follows. */
  static void delete(Transaction tx, BucketPath at, Inode inode, long clock) {
    History.markGone(tx, at, inode, clock);
    Garbage.unlink(tx, inode);
    if (inode.row().getLevelsBelow() > 0) {
      GarbageRow.Builder rest =
          GarbageRow.newBuilder().setDirectory(inode.id()).setPath(at.path()).setClock(clock);
      Garbage.enqueue(tx, counted(tx, at.bucket(), rest));
    }
    // Until now, an arrival or a purge could bring the path back.
    Showing.refresh(tx, at);
  }

  static int markDeleted(Transaction tx, GarbageRow.Builder rest, int limit) {
    BucketPath at = BucketPath.of(tx, rest.getBucket(), rest.getPath());
    List<Inode> children = Inode.childrenAfter(tx, rest.getDirectory(), rest.getAfterName(), limit);
    for (Inode child : children) {
      delete(tx, at.child(child.key().name()), child, rest.getClock());
      rest.setAfterName(child.key().name());
    }
    return finishIfShort(tx, rest, children.size(), limit);
  }

  private static GarbageRow.Builder counted(Transaction tx, long bucket, GarbageRow.Builder work) {
    count(tx, bucket, 1);
    return work.setBucket(bucket);
  }

  private static int finishIfShort(Transaction tx, GarbageRow.Builder rest, int done, int limit) {
    if (done < limit) {
      count(tx, rest.getBucket(), -1);
    }
    return done;
  }

  private static void count(Transaction tx, long bucket, int change) {
    BucketRow row = tx.require(Schema.BUCKETS, bucket);
    tx.put(
        Schema.BUCKETS,
        bucket,
        row.toBuilder().setUnfinished(row.getUnfinished() + change).build());
  }
}
