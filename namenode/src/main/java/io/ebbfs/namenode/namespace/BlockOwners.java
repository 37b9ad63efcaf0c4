package io.ebbfs.namenode.namespace;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.rows.ContentRow;
import java.util.Optional;

/** Finds the file that a block belongs to. */
public final class BlockOwners {
  private BlockOwners() {}

  /** The future path if the file is unpublished, and empty if it was deleted. */
  public static Optional<String> pathOf(View view, BlockId block) {
    return inodeOf(view, block).flatMap(inode -> Inode.pathOf(view, inode));
  }

  static Optional<Long> inodeOf(View view, BlockId block) {
    return Optional.ofNullable(view.get(Schema.BLOCKS, block))
        .map(row -> view.get(Schema.CONTENTS, row.getContent()))
        .map(ContentRow::getInode);
  }
}
