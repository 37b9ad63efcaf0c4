package io.ebbfs.namenode.namespace;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.InodeRow;
import java.util.Optional;

/** Finds a file or a version that a block belongs to. */
public final class BlockOwners {
  private BlockOwners() {}

  /** The future path if the file is unpublished, and empty if it was deleted. */
  public static Optional<String> pathOf(View view, BlockId block) {
    return fileOf(view, block).map(FileStatus::getPath);
  }

  static Optional<FileStatus> fileOf(View view, BlockId block) {
    BlockRow row = view.get(Schema.BLOCKS, block);
    ContentRow content = row == null ? null : view.get(Schema.CONTENTS, row.getContent());
    if (row == null || content == null) {
      return Optional.empty();
    }
    return Optional.ofNullable(Inode.find(view, content.getInode()))
        .filter(file -> file.row().getContent() == row.getContent())
        .flatMap(file -> Inode.pathOf(view, file.id()).map(file::status))
        .or(
            () ->
                SharedContents.longestPin(view, row.getContent())
                    .map(pin -> statusOf(view, pin.getValue())));
  }

  /** Its path names the version too, unless that is the file which clients see there. */
  static FileStatus statusOf(View view, VersionKey key) {
    BucketPath at = BucketPath.of(view, key.bucket(), key.path());
    Trail trail = at.trail(view);
    if (trail.exists() && trail.at(trail.depth()).row().getVersion().equals(key.id())) {
      return trail.at(trail.depth()).status(at.toString());
    }
    InodeRow version = Versions.asFile(view, view.require(Schema.VERSIONS, key)).build();
    return Inode.unpublished(version).status("%s (version %s)".formatted(at, key.id()));
  }
}
