package io.ebbfs.namenode.namespace;

import com.google.common.collect.Lists;
import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.editlog.ExtentKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.ExtentRow;
import io.ebbfs.proto.rows.GarbageRow;
import io.ebbfs.proto.rows.InodeRow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** The blocks of files. */
final class Contents {
  /**
   * A sealed block, and where it starts in its content.
   *
   * @param joinedIn the generation in which a concatenation brought it, or 0
   */
  record Extent(BlockId block, long offset, long length, long joinedIn) {
    Extent(BlockId block, long offset, long length) {
      this(block, offset, length, 0);
    }

    long end() {
      return offset + length;
    }
  }

  private Contents() {}

  /** All that a file's content has, with any past the file's end. */
  static int sealedBlocks(View view, InodeRow file) {
    return view.require(Schema.CONTENTS, file.getContent()).getSealedBlocks();
  }

  /** The first of a file's extents, starting with the one that holds {@code offset}. */
  static List<Extent> extents(View view, InodeRow file, long offset, int limit) {
    return extents(view, file.getContent(), offset, file.getLength(), limit);
  }

  /** As for a file, but with those past its end, which are a longer version's or garbage. */
  static List<Extent> extents(View view, long content, long offset, int limit) {
    return extents(view, content, offset, Long.MAX_VALUE, limit);
  }

  /** One that spans {@code end} is given as ending there. */
  private static List<Extent> extents(View view, long content, long offset, long end, int limit) {
    List<Extent> extents = new ArrayList<>();
    if (offset < end) {
      view.scan(
          Schema.EXTENTS,
          new ExtentKey(content, offset + 1),
          new ExtentKey(content + 1, 0),
          (key, row) -> {
            long start = key.end() - row.getLength();
            extents.add(
                new Extent(
                    new BlockId(row.getBlock()),
                    start,
                    Math.min(key.end(), end) - start,
                    row.getJoinedIn()));
            return key.end() < end && extents.size() < limit;
          });
    }
    return extents;
  }

  /** Seals a block as the next of a content. */
  static void append(Transaction tx, long id, Extent extent) {
    ContentRow content = tx.require(Schema.CONTENTS, id);
    tx.put(
        Schema.CONTENTS,
        id,
        content.toBuilder().setSealedBlocks(content.getSealedBlocks() + 1).build());
    put(tx, id, extent);
    tx.put(
        Schema.BLOCKS,
        extent.block(),
        BlockRow.newBuilder()
            .setContent(id)
            .setReplication(content.getReplication())
            .setPolicy(content.getPolicy())
            .setLength(extent.length())
            .build());
  }

  /**
   * Adds the blocks of {@code source} to the end of {@code target}. It keeps them only if shared.
   */
  static void join(Transaction tx, InodeRow source, InodeRow target) {
    ContentRow from = tx.require(Schema.CONTENTS, source.getContent());
    ContentRow to = tx.require(Schema.CONTENTS, target.getContent());
    List<Extent> extents = extents(tx, source, 0, from.getSealedBlocks());
    for (Extent extent : extents) {
      BlockId block = extent.block();
      long offset = target.getLength() + extent.offset();
      if (from.getReferences() > 1) {
        SharedBlocks.add(tx, block, target.getContent());
      } else {
        tx.delete(Schema.EXTENTS, new ExtentKey(source.getContent(), extent.end()));
        SharedBlocks.move(tx, block, source.getContent(), target.getContent());
      }
      put(
          tx,
          target.getContent(),
          new Extent(block, offset, extent.length(), target.getGeneration()));
    }
    stamp(tx, Lists.transform(extents, Extent::block), target.getContent(), to);
    if (from.getReferences() == 1) {
      tx.put(Schema.CONTENTS, source.getContent(), from.toBuilder().setSealedBlocks(0).build());
    }
    tx.put(
        Schema.CONTENTS,
        target.getContent(),
        to.toBuilder().setSealedBlocks(to.getSealedBlocks() + extents.size()).build());
  }

  /** Makes an extent end at {@code length}, if one spans it. Its block keeps its sealed length. */
  static void splitAt(Transaction tx, long content, long length) {
    for (Extent spanning : extents(tx, content, length, 1)) {
      if (spanning.offset() < length) {
        tx.delete(Schema.EXTENTS, new ExtentKey(content, spanning.end()));
        put(
            tx,
            content,
            new Extent(
                spanning.block(),
                spanning.offset(),
                length - spanning.offset(),
                spanning.joinedIn()));
      }
    }
  }

  static void put(Transaction tx, long content, Extent extent) {
    tx.put(
        Schema.EXTENTS,
        new ExtentKey(content, extent.end()),
        ExtentRow.newBuilder()
            .setBlock(extent.block().value())
            .setLength(extent.length())
            .setJoinedIn(extent.joinedIn())
            .build());
  }

  /** The blocks of a long file follow in slices. */
  static void setReplication(Transaction tx, Inode file, int replication) {
    long id = file.row().getContent();
    ContentRow content = tx.require(Schema.CONTENTS, id);
    if (replication != content.getReplication()) {
      change(tx, file, content.toBuilder().setReplication(replication).build());
      if (replication > content.getReplication()) {
        tx.voidEarlierProofs();
      }
      Garbage.begin(tx, GarbageRow.newBuilder().setRestampedContent(id));
    }
  }

  /** Returns whether it had another, so that its sealed blocks must follow. */
  static boolean setPolicy(Transaction tx, Inode file, int policy) {
    ContentRow content = tx.require(Schema.CONTENTS, file.row().getContent());
    if (policy == content.getPolicy()) {
      return false;
    }
    change(tx, file, content.toBuilder().setPolicy(policy).build());
    return true;
  }

  private static void change(Transaction tx, Inode file, ContentRow content) {
    tx.put(Schema.CONTENTS, file.row().getContent(), content);
    OpenFile.openBlock(tx, file)
        .ifPresent(block -> stamp(tx, List.of(block), file.row().getContent(), content));
  }

  /**
   * Gives the next blocks their content's replication and policy, and returns how many it looked
   * at. It tells {@code reached} the offset to go on from.
   */
  static int restamp(Transaction tx, long id, long offset, int limit, LongConsumer reached) {
    ContentRow content = tx.get(Schema.CONTENTS, id);
    if (content == null) {
      return 0;
    }
    List<Extent> extents = extents(tx, id, offset, limit);
    extents.forEach(extent -> SharedBlocks.claim(tx, extent.block(), id));
    stamp(tx, Lists.transform(extents, Extent::block), id, content);
    extents.forEach(extent -> reached.accept(extent.end()));
    return extents.size();
  }

  /** A shared block never loses copies by this, and has the policy of the content that it names. */
  static void stamp(Transaction tx, List<BlockId> blocks, long id, ContentRow content) {
    boolean needsOtherCopies = false;
    for (BlockId block : blocks) {
      BlockRow row = tx.require(Schema.BLOCKS, block);
      boolean shared = row.getSharers() > 0;
      BlockRow.Builder stamped =
          row.toBuilder()
              .setReplication(
                  Math.max(content.getReplication(), shared ? row.getReplication() : 0));
      if (!shared || row.getContent() == id) {
        stamped.setContent(id).setPolicy(content.getPolicy());
      }
      needsOtherCopies |=
          stamped.getReplication() > row.getReplication() || stamped.getPolicy() != row.getPolicy();
      tx.put(Schema.BLOCKS, block, stamped.build());
    }
    if (needsOtherCopies) {
      tx.voidEarlierProofs();
    }
  }
}
