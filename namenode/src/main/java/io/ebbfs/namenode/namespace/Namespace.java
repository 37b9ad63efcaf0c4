package io.ebbfs.namenode.namespace;

import io.ebbfs.common.security.Secrets;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.rows.InodeRow;

/**
 * The beginning of a namespace.
 *
 * <p>An inode's attributes are in its entry, so a lookup is one read a name and a listing is one
 * scan. The inodes table leads back from an id to the entry, and so up to the root. Every inode
 * below a deleted directory keeps its rows until they are reclaimed, but that way up is cut.
 */
public final class Namespace {
  private Namespace() {}

  /** Writes the root, which belongs to the user who formats. */
  public static void format(Transaction tx) {
    InodeRow root =
        InodeRow.newBuilder()
            .setId(tx.next(Counter.LAST_INODE_ID))
            .setModifiedMillis(tx.nowMillis())
            .setOwner(Secrets.adminName())
            .setGroup("supergroup")
            .setMode(Inode.DIRECTORY_MODE)
            .build();
    tx.next(Counter.INODES);
    new Inode(Inode.ROOT_KEY, root).insert(tx);
  }
}
