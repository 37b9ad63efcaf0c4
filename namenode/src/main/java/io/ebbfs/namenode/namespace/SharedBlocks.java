package io.ebbfs.namenode.namespace;

import static java.util.Objects.requireNonNullElse;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.SharerKey;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.ContentRow;
import java.util.List;

/**
 * Counts the extents that have a block. Versions that go separate ways from the same first bytes
 * have a content each, and the blocks of those bytes in common.
 */
final class SharedBlocks {
  private SharedBlocks() {}

  static boolean isShared(View view, BlockId block) {
    BlockRow row = view.get(Schema.BLOCKS, block);
    return row != null && row.getSharers() > 0;
  }

  static void add(Transaction tx, BlockId block, long content) {
    BlockRow row = tx.require(Schema.BLOCKS, block);
    tx.put(Schema.BLOCKS, block, row.toBuilder().setSharers(row.getSharers() + 1).build());
    count(tx, new SharerKey(block.value(), content), 1);
  }

  /** The block goes with its last extent. */
  static void drop(Transaction tx, BlockId block, long content) {
    BlockRow row = tx.require(Schema.BLOCKS, block);
    if (row.getSharers() == 0) {
      tx.delete(Schema.BLOCKS, block);
      return;
    }

    long named = row.getContent();
    SharerKey leaving = new SharerKey(block.value(), content);
    if (tx.get(Schema.SHARERS, leaving) == null) {
      leaving = tx.page(Schema.SHARERS, new SharerKey(block.value(), 0), null, 1).get(0).getKey();
      named = leaving.content();
    }
    count(tx, leaving, -1);
    tx.put(
        Schema.BLOCKS,
        block,
        row.toBuilder().setContent(named).setSharers(row.getSharers() - 1).build());

    ContentRow heir = tx.get(Schema.CONTENTS, named);
    if (heir != null) {
      Contents.stamp(tx, List.of(block), named, heir);
    }
  }

  /** Makes this the content that a block names, and whose policy it has. */
  static void claim(Transaction tx, BlockId block, long content) {
    BlockRow row = tx.require(Schema.BLOCKS, block);
    if (row.getSharers() > 0 && row.getContent() != content) {
      count(tx, new SharerKey(block.value(), content), -1);
      count(tx, new SharerKey(block.value(), row.getContent()), 1);
      tx.put(Schema.BLOCKS, block, row.toBuilder().setContent(content).build());
    }
  }

  /** A block that is not shared is left for {@link Contents#stamp} to name its new content. */
  static void move(Transaction tx, BlockId block, long from, long to) {
    if (tx.require(Schema.BLOCKS, block).getSharers() > 0) {
      add(tx, block, to);
      drop(tx, block, from);
    }
  }

  private static void count(Transaction tx, SharerKey key, int change) {
    long extents = requireNonNullElse(tx.get(Schema.SHARERS, key), 0L) + change;
    if (extents == 0) {
      tx.delete(Schema.SHARERS, key);
    } else {
      tx.put(Schema.SHARERS, key, extents);
    }
  }
}
