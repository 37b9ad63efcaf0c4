package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.PinKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Lets the files and versions of buckets share a content, each up to its own length. A version pins
 * its length, and a closed file always has that of a version. So what lies past the longest pin is
 * garbage, unless a writer is adding it.
 */
final class SharedContents {
  private SharedContents() {}

  static void refer(Transaction tx, long id) {
    ContentRow content = tx.require(Schema.CONTENTS, id);
    tx.put(
        Schema.CONTENTS,
        id,
        content.toBuilder().setReferences(content.getReferences() + 1).build());
  }

  /** Returns the number of the pin. */
  static long pin(Transaction tx, long content, long length, VersionKey version) {
    long number = tx.next(Counter.LAST_PIN);
    tx.put(Schema.PINS, new PinKey(content, length, number), version);
    refer(tx, content);
    return number;
  }

  static void unpin(Transaction tx, VersionRow row) {
    if (row.getContent() != 0) {
      tx.delete(
          Schema.PINS, new PinKey(row.getContent(), row.getVersion().getLength(), row.getPin()));
      Garbage.release(tx, row.getContent());
    }
  }

  static Optional<Map.Entry<PinKey, VersionKey>> longestPin(View view, long content) {
    return view.page(Schema.PINS, PinKey.before(content), PinKey.before(content + 1), 1).stream()
        .findFirst();
  }

  /** For a content that has lost a reference, and has others. */
  static void trim(Transaction tx, long content) {
    if (!isBeingWritten(tx, content)) {
      longestPin(tx, content)
          .map(pin -> pin.getKey().length())
          .filter(length -> goesOnPast(tx, content, length))
          .ifPresent(length -> Garbage.cut(tx, content, length));
    }
  }

  /** Whether blocks can be added for this file where they are, with no other seeing them. */
  static boolean isExtensible(View view, InodeRow file) {
    long content = file.getContent();
    return view.require(Schema.CONTENTS, content).getCuts() == 0
        && !isBeingWritten(view, content)
        && !goesOnPast(view, content, file.getLength());
  }

  /** Returns the file, with a content to which it alone may add. */
  static Inode makeExtensible(Transaction tx, Inode file, String name) throws EbbException {
    long id = file.row().getContent();
    ContentRow content = tx.require(Schema.CONTENTS, id);
    if (content.getReferences() == 1) {
      return claim(tx, file, content);
    }
    return isExtensible(tx, file.row()) ? claim(tx, file, content) : fork(tx, file, name);
  }

  private static Inode claim(Transaction tx, Inode file, ContentRow content) {
    tx.put(
        Schema.CONTENTS, file.row().getContent(), content.toBuilder().setInode(file.id()).build());
    return file;
  }

  /** Gives a file a content of its own, with the same blocks. No byte is copied. */
  static Inode fork(Transaction tx, Inode file, String name) throws EbbException {
    long shared = file.row().getContent();
    List<Contents.Extent> extents =
        Contents.extents(tx, file.row(), 0, Limits.MAX_BLOCKS_PER_EDIT + 1);
    if (extents.size() > Limits.MAX_BLOCKS_PER_EDIT) {
      throw tooManyToPart(name);
    }

    long own = tx.next(Counter.LAST_INODE_ID);
    ContentRow content =
        tx.require(Schema.CONTENTS, shared).toBuilder()
            .setReferences(1)
            .setInode(file.id())
            .setSealedBlocks(extents.size())
            .clearCuts()
            .build();
    tx.put(Schema.CONTENTS, own, content);
    for (Contents.Extent extent : extents) {
      Contents.put(tx, own, extent);
      SharedBlocks.add(tx, extent.block(), own);
    }
    OpenFile.openBlock(tx, file).ifPresent(open -> Contents.stamp(tx, List.of(open), own, content));

    Inode forked = file.update(tx, file.row().toBuilder().setContent(own));
    Garbage.release(tx, shared);
    return forked;
  }

  static EbbException tooManyToPart(String name) {
    return new EbbException(
        REFUSED,
        "%s: Shares over %,d blocks with versions, which is too many to part from them at once;"
            + " copy it with 'ebb dfs -cp' instead.",
        name,
        Limits.MAX_BLOCKS_PER_EDIT);
  }

  private static boolean goesOnPast(View view, long content, long length) {
    return !Contents.extents(view, content, length, 1).isEmpty();
  }

  private static boolean isBeingWritten(View view, long content) {
    Inode writer = Inode.find(view, view.require(Schema.CONTENTS, content).getInode());
    return writer != null && writer.row().getOpen() && writer.row().getContent() == content;
  }
}
