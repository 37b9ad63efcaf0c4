package io.ebbfs.namenode.namespace;

import static java.util.Objects.requireNonNullElse;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.rows.VersionRow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the versions at and below a path that clients do not see, and that have lost a block. */
final class VersionCheck {
  private static final int SLICE = 256;

  private final Queries queries;
  private final User user;
  private final Deque<BucketPath> left;

  /** The next version to check in the first of those, and how far that has been checked. */
  private @Nullable VersionKey next;

  private long offset;

  VersionCheck(View view, Queries queries, EbbPath root, User user) {
    this.queries = queries;
    this.user = user;
    this.left =
        new ArrayDeque<>(
            BucketPath.at(Trail.asFarAsItGoes(view, root.toString()))
                .map(List::of)
                .orElseGet(() -> Buckets.below(view, root)));
  }

  boolean isDone() {
    return left.isEmpty();
  }

  List<CheckedFile> advance(View view) throws EbbException {
    BucketPath top = left.element();
    VersionKey from = requireNonNullElse(next, VersionKey.before(top.bucket(), top.path()));
    List<Map.Entry<VersionKey, VersionRow>> rows =
        view.page(Schema.VERSIONS, from, VersionKey.afterTree(top.bucket(), top.path()), SLICE + 1);
    VersionAccess access = new VersionAccess(view, user);
    List<CheckedFile> damaged = new ArrayList<>();
    int budget = SLICE;
    for (Map.Entry<VersionKey, VersionRow> row : rows) {
      if (!row.getKey().equals(next)) {
        next = row.getKey();
        offset = 0;
      }
      if (budget > 0 && row.getValue().getContent() != 0 && access.maySee(top, row.getValue())) {
        budget -= check(view, row.getKey(), row.getValue(), budget, damaged);
      }
      if (budget-- <= 0) {
        return damaged;
      }
    }
    left.remove();
    next = null;
    return damaged;
  }

  /** Returns how many blocks it looked at. A content's longest version answers for the others. */
  private int check(View view, VersionKey key, VersionRow row, int limit, List<CheckedFile> damaged)
      throws EbbException {
    FileStatus status = BlockOwners.statusOf(view, key);
    if (status.getInode() != 0
        || !SharedContents.longestPin(view, row.getContent())
            .orElseThrow()
            .getValue()
            .equals(key)) {
      return 0;
    }

    List<Contents.Extent> extents =
        Contents.extents(view, Versions.asFile(view, row).build(), offset, limit);
    CheckedFile.Builder entry = CheckedFile.newBuilder().setStatus(status);
    for (Contents.Extent extent : extents) {
      CheckedBlock block = queries.check(extent.block());
      if (block.getMissing() && queries.isStored(extent.block())) {
        entry.addBlocks(block.toBuilder().setLength(extent.length()));
      }
      offset = extent.end();
    }
    if (entry.getBlocksCount() > 0) {
      damaged.add(entry.build());
    }
    return extents.size();
  }
}
