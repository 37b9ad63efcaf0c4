package io.ebbfs.namenode.namespace;

import com.google.common.collect.Iterables;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.CheckedFiles;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks every block of a tree, and then those of its old versions. */
public final class TreeCheck implements SlicedRead<CheckedFiles> {
  private static final int MESSAGE_BYTES = 256 << 10;
  private static final int ENTRY_BLOCKS = 128;

  private final Queries queries;
  private final User user;
  private final EbbPath root;
  private final TreeWalk walk;
  private @Nullable VersionCheck versions;

  private final Deque<TreeWalk.Visit> waiting = new ArrayDeque<>();

  /** How much of the first waiting file has been checked. */
  private long offset;

  public TreeCheck(Queries queries, EbbPath root, User user) {
    this.queries = queries;
    this.user = user;
    this.root = root;
    this.walk = new TreeWalk(root, user);
  }

  @Override
  public Optional<CheckedFiles> advance(View view) throws EbbException {
    if (versions == null) {
      versions = new VersionCheck(view, queries, root, user);
    }
    if (hasCheckedFiles()) {
      List<CheckedFile> damaged = versions.advance(view);
      return damaged.isEmpty()
          ? Optional.empty()
          : Optional.of(CheckedFiles.newBuilder().addAllFiles(damaged).build());
    }

    if (waiting.isEmpty()) {
      for (TreeWalk.Visit visit : walk.next(view)) {
        user.check(
            visit.inode().isDirectory() ? Right.LIST : Right.READ, visit.inode(), visit::path);
        waiting.add(visit);
      }
    }
    CheckedFiles.Builder message = CheckedFiles.newBuilder();
    for (int bytes = 0; bytes < MESSAGE_BYTES && !waiting.isEmpty(); ) {
      CheckedFile entry = nextEntry(view);
      message.addFiles(entry);
      bytes += entry.getSerializedSize();
    }
    return message.getFilesCount() == 0 ? Optional.empty() : Optional.of(message.build());
  }

  private CheckedFile nextEntry(View view) throws EbbException {
    TreeWalk.Visit visit = waiting.element();
    Inode inode = visit.inode();
    List<Contents.Extent> extents = Contents.extents(view, inode.row(), offset, ENTRY_BLOCKS + 1);
    // The length that a block has in the file, which a truncation may have made less than its own.
    Map<BlockId, Long> lengths = new LinkedHashMap<>();
    Iterables.limit(extents, ENTRY_BLOCKS)
        .forEach(each -> lengths.put(each.block(), each.length()));
    if (extents.size() > ENTRY_BLOCKS) {
      offset = extents.get(ENTRY_BLOCKS).offset();
    } else {
      OpenFile.openBlock(view, inode).ifPresent(open -> lengths.put(open, 0L));
      waiting.remove();
      offset = 0;
    }
    CheckedFile.Builder entry = CheckedFile.newBuilder().setStatus(inode.status(visit.path()));
    for (Map.Entry<BlockId, Long> listed : lengths.entrySet()) {
      CheckedBlock block = queries.check(listed.getKey());
      // A block that was deleted since the snapshot is not missing.
      if (!block.getMissing() || queries.isStored(listed.getKey())) {
        boolean keptForOthers =
            block.getReplication() > inode.row().getReplication()
                && SharedBlocks.isShared(view, listed.getKey());
        entry.addBlocks(
            block.toBuilder().setLength(listed.getValue()).setKeptForOthers(keptForOthers));
      }
    }
    return entry.build();
  }

  @Override
  public boolean isDone() {
    return hasCheckedFiles() && versions != null && versions.isDone();
  }

  private boolean hasCheckedFiles() {
    return waiting.isEmpty() && walk.isDone();
  }
}
