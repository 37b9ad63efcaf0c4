package io.ebbfs.namenode.namespace;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.ExtentKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.ExtentRow;
import java.util.ArrayList;
import java.util.List;

/** The blocks of files. */
final class Contents {
  /** A sealed block, and where it starts in its content. */
  record Extent(BlockId block, long offset, long length) {
    long end() {
      return offset + length;
    }
  }

  private Contents() {}

  /** The first extents, starting with the one that holds {@code offset}. */
  static List<Extent> extents(View view, long content, long offset, int limit) {
    List<Extent> extents = new ArrayList<>();
    view.scan(
        Schema.EXTENTS,
        new ExtentKey(content, offset + 1),
        new ExtentKey(content + 1, 0),
        (key, row) -> {
          extents.add(
              new Extent(
                  new BlockId(row.getBlock()), key.end() - row.getLength(), row.getLength()));
          return extents.size() < limit;
        });
    return extents;
  }

  /** Seals a block as the next of a content. */
  static void append(Transaction tx, long id, Extent extent) {
    ContentRow content = tx.require(Schema.CONTENTS, id);
    tx.put(
        Schema.CONTENTS,
        id,
        content.toBuilder().setSealedBlocks(content.getSealedBlocks() + 1).build());
    tx.put(
        Schema.EXTENTS,
        new ExtentKey(id, extent.end()),
        ExtentRow.newBuilder().setBlock(extent.block().value()).setLength(extent.length()).build());
    putSealed(tx, id, content.getReplication(), extent);
  }

  /** One edit for all of a file's blocks, which the limit on their number keeps bounded. */
  static void setReplication(Transaction tx, Inode file, int replication) {
    long id = file.row().getContent();
    ContentRow content = tx.require(Schema.CONTENTS, id);
    if (replication == content.getReplication()) {
      return;
    }
    if (replication > content.getReplication()) {
      tx.voidEarlierProofs();
    }
    tx.put(Schema.CONTENTS, id, content.toBuilder().setReplication(replication).build());
    for (Extent extent : extents(tx, id, 0, Limits.MAX_BLOCKS_PER_FILE)) {
      putSealed(tx, id, replication, extent);
    }
    OpenFile.openBlock(tx, file)
        .ifPresent(
            block ->
                tx.put(
                    Schema.BLOCKS,
                    block,
                    tx.require(Schema.BLOCKS, block).toBuilder()
                        .setReplication(replication)
                        .build()));
  }

  private static void putSealed(Transaction tx, long content, int replication, Extent extent) {
    tx.put(
        Schema.BLOCKS,
        extent.block(),
        BlockRow.newBuilder()
            .setContent(content)
            .setReplication(replication)
            .setLength(extent.length())
            .build());
  }
}
