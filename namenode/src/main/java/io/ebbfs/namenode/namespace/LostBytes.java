package io.ebbfs.namenode.namespace;

import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.List;

/** Versions that have lost a block here, and take their bytes anew from another site. */
final class LostBytes {
  private LostBytes() {}

  static boolean afflicts(View view, BlockLayer blocks, VersionRow row) {
    if (row.getContent() == 0 || !blocks.isAnyMissing()) {
      return false;
    }
    InodeRow file = Versions.asFile(view, row).build();
    for (long offset = 0; offset < file.getLength(); ) {
      List<Contents.Extent> extents =
          Contents.extents(view, file, offset, Limits.MAX_BLOCKS_PER_EDIT);
      if (extents.stream().anyMatch(extent -> blocks.check(extent.block()).getMissing())) {
        return true;
      }
      offset = extents.get(extents.size() - 1).end();
    }
    return false;
  }

  /** Gives a version the content of {@code file}. All else stays, and no copy is given up. */
  static void replace(Transaction tx, BucketPath at, VersionRow lost, InodeRow file) {
    VersionRow fresh = Versions.pinned(tx, at, lost.getVersion(), file).build();
    VersionRow mended =
        lost.toBuilder()
            .setContent(fresh.getContent())
            .setBlockSize(fresh.getBlockSize())
            .setPin(fresh.getPin())
            .build();
    Stacks.save(tx, at.bucket(), mended);
    int replication = tx.require(Schema.CONTENTS, lost.getContent()).getReplication();
    if (replication > tx.require(Schema.CONTENTS, mended.getContent()).getReplication()) {
      Contents.setReplication(
          tx, Inode.unpublished(Versions.asFile(tx, mended).build()), replication);
    }
    SharedContents.unpin(tx, lost);
    Showing.showAnew(tx, at, mended);
  }
}
