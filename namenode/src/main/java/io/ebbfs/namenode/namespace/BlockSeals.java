package io.ebbfs.namenode.namespace;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.rows.BlockRow;
import java.util.OptionalInt;

/** Seals blocks without their writers. */
public final class BlockSeals {
  private BlockSeals() {}

  /**
   * Seals a block, if it is still open, at the length that its datanodes agreed; 0 drops it. The
   * file stays open for a writer that still holds the lease, and is closed otherwise.
   */
  public static void sealRecovered(Transaction tx, BlockId block, long length) {
    BlockRow row = tx.get(Schema.BLOCKS, block);
    if (row == null || row.hasLength()) {
      return;
    }
    long inode = tx.require(Schema.CONTENTS, row.getContent()).getInode();
    OpenFile file = new OpenFile(tx, inode, tx.require(Schema.LEASES, inode));
    file.seal(length);
    if (file.lease().getEnded()) {
      file.close(OptionalInt.empty());
    }
  }
}
