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
import java.util.function.UnaryOperator;

/**
 * Lets the files and versions of buckets share a content, each up to its own length. A version pins
 * its length, and a closed file always has that of a version. So what lies past the longest pin is
 * garbage, unless a writer is adding it.
 */
final class SharedContents {
  private SharedContents() {}

  static void refer(Transaction tx, long id) {
    change(tx, id, content -> content.setReferences(content.getReferences() + 1));
  }

  /** Returns the number of the pin. */
  static long pin(Transaction tx, long id, long length, VersionKey version) {
    long number = tx.next(Counter.LAST_PIN);
    tx.put(Schema.PINS, new PinKey(id, length, number), version);
    change(
        tx,
        id,
        content ->
            content
                .setReferences(content.getReferences() + 1)
                .setLongestPin(Math.max(length, content.getLongestPin())));
    return number;
  }

  static void unpin(Transaction tx, VersionRow row) {
    long id = row.getContent();
    long length = row.getVersion().getLength();
    if (id == 0) {
      return;
    }
    tx.delete(Schema.PINS, new PinKey(id, length, row.getPin()));
    ContentRow content = tx.require(Schema.CONTENTS, id);
    if (content.getReferences() > 1 && length < content.getLongestPin()) {
      // Nothing can be trimmed, and looking would wade through all that earlier trims have deleted.
      change(tx, id, shared -> shared.setReferences(shared.getReferences() - 1));
    } else {
      Garbage.release(tx, id);
    }
  }

  static Optional<Map.Entry<PinKey, VersionKey>> longestPin(View view, long id) {
    PinKey first = new PinKey(id, view.require(Schema.CONTENTS, id).getLongestPin(), 0);
    return view.page(Schema.PINS, first, PinKey.before(id + 1), 1).stream().findFirst();
  }

  /** For a content that has lost a reference, and has others. */
  static void trim(Transaction tx, long id) {
    Optional<Long> longest = longestPin(tx, id).map(pin -> pin.getKey().length());
    change(tx, id, content -> content.setLongestPin(longest.orElse(0L)));
    if (longest.isPresent() && !isBeingWritten(tx, id) && goesOnPast(tx, id, longest.get())) {
      Garbage.cut(tx, id, longest.get());
    }
  }

  private static void change(Transaction tx, long id, UnaryOperator<ContentRow.Builder> change) {
    tx.put(Schema.CONTENTS, id, change.apply(tx.require(Schema.CONTENTS, id).toBuilder()).build());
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
    if (tx.require(Schema.CONTENTS, id).getReferences() > 1 && !isExtensible(tx, file.row())) {
      return fork(tx, file, name);
    }
    change(tx, id, content -> content.setInode(file.id()));
    return file;
  }

  /** Gives a file a content of its own. */
  static Inode fork(Transaction tx, Inode file, String name) throws EbbException {
    if (!canBranch(tx, file.row())) {
      throw tooManyToPart(name);
    }
    long own = branch(tx, file.row(), file.id());
    refer(tx, own);
    OpenFile.openBlock(tx, file)
        .ifPresent(
            open -> Contents.stamp(tx, List.of(open), own, tx.require(Schema.CONTENTS, own)));

    Inode forked = file.update(tx, file.row().toBuilder().setContent(own));
    Garbage.release(tx, file.row().getContent());
    return forked;
  }

  static boolean canBranch(View view, InodeRow file) {
    int most = Limits.MAX_BLOCKS_PER_EDIT;
    return Contents.sealedBlocks(view, file) <= most
        || Contents.extents(view, file, 0, most + 1).size() <= most;
  }

  /** Returns a new content with the blocks of a file, and no reference yet. No byte is copied. */
  static long branch(Transaction tx, InodeRow file, long inode) {
    List<Contents.Extent> extents = Contents.extents(tx, file, 0, Limits.MAX_BLOCKS_PER_EDIT);
    ContentRow shared = tx.require(Schema.CONTENTS, file.getContent());
    long own = tx.next(Counter.LAST_INODE_ID);
    tx.put(
        Schema.CONTENTS,
        own,
        ContentRow.newBuilder()
            .setReplication(shared.getReplication())
            .setPolicy(shared.getPolicy())
            .setInode(inode)
            .setSealedBlocks(extents.size())
            .build());
    for (Contents.Extent extent : extents) {
      Contents.put(tx, own, extent);
      SharedBlocks.add(tx, extent.block(), own);
    }
    return own;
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
