package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.NOT_READY;

import com.google.common.collect.Iterables;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.CheckBlockRequest;
import io.ebbfs.proto.CheckLeaseRequest;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.ListRequest;
import io.ebbfs.proto.ListResponse;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.Locations;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.PathRequest;
import io.ebbfs.proto.Rights;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The reads that one snapshot answers in bounded work. */
public final class Queries {
  private static final int PAGE_ENTRIES = 1000;
  private static final int PAGE_PATH_CHARS = 1 << 20;
  private static final int PAGE_BLOCKS = 128;
  private static final int PAGE_LOCATION_BYTES = 512 << 10;

  private final RowStore store;
  private final BlockLayer blocks;

  public Queries(RowStore store, BlockLayer blocks) {
    this.store = store;
    this.blocks = blocks;
  }

  public FileStatus status(PathRequest request, User user) throws EbbException {
    EbbPath path = EbbPath.of(request.getPath());
    try (Snapshot rows = store.snapshot()) {
      return new Trail(rows, path, user).target().status(path.toString());
    }
  }

  public Rights rights(PathRequest request, User user) throws EbbException {
    EbbPath path = EbbPath.of(request.getPath());
    try (Snapshot rows = store.snapshot()) {
      Inode inode = new Trail(rows, path, user).target();
      return Rights.newBuilder()
          .setRead(user.may(Right.READ, inode))
          .setWrite(user.may(Right.WRITE, inode))
          .setExecute(user.may(Right.TRAVERSE, inode))
          .build();
    }
  }

  public ListResponse list(ListRequest request, User user) throws EbbException {
    EbbPath path = EbbPath.of(request.getPath());
    String text = path.toString();
    ListResponse.Builder page = ListResponse.newBuilder();
    try (Snapshot rows = store.snapshot()) {
      Inode inode = new Trail(rows, path, user).target();
      if (!inode.isDirectory()) {
        if (request.getWithLocations()) {
          page.addLocations(locations(rows, inode, user));
        }
        return page.addEntries(inode.status(text)).build();
      }
      user.check(Right.LIST, inode, path::toString);
      String after = Arguments.startAfter(path, request.getStartAfter());
      int size = Math.min(PAGE_ENTRIES, PAGE_PATH_CHARS / text.length());
      List<Inode> children = Inode.childrenAfter(rows, inode.id(), after, size + 1);
      long locationBytes = 0;
      for (Inode child : Iterables.limit(children, size)) {
        page.addEntries(child.status(child.pathIn(text)));
        if (request.getWithLocations()) {
          Locations locations = locations(rows, child, user);
          page.addLocations(locations);
          locationBytes += locations.getSerializedSize();
          if (locationBytes > PAGE_LOCATION_BYTES) {
            break;
          }
        }
      }
      return page.setMore(children.size() > page.getEntriesCount()).build();
    }
  }

  private Locations locations(View view, Inode inode, User user) throws EbbException {
    return inode.isDirectory() || !user.may(Right.READ, inode)
        ? Locations.getDefaultInstance()
        : Locations.newBuilder().addAllBlocks(sealedBlocks(view, inode, 0)).build();
  }

  /** Whoever gets the answer can read the blocks, so each call is checked, by inode as by path. */
  public LocateResponse locate(LocateRequest request, User user) throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      if (!request.hasInode()) {
        EbbPath path = EbbPath.of(request.getPath());
        Inode file = new Trail(rows, path, user).target();
        return locate(rows, file, path.toString(), request.getOffset(), user);
      }
      long id = request.getInode();
      Set<String> known =
          request.getPath().isEmpty()
              ? Set.of()
              : new HashSet<>(EbbPath.of(request.getPath()).names());
      String path =
          VisiblePaths.of(rows, id, user, known::contains)
              .orElseThrow(
                  () ->
                      new EbbException(
                          NOT_FOUND,
                          "The file being read (inode %d) was deleted or replaced, or is out of"
                              + " this user's reach.",
                          id));
      return locate(rows, Inode.withId(rows, id), path, request.getOffset(), user);
    }
  }

  LocateResponse locate(View view, Inode file, String path, long offset, User user)
      throws EbbException {
    if (file.isDirectory()) {
      throw new EbbException(IS_A_DIRECTORY, "%s: Is a directory.", path);
    }
    user.check(Right.READ, file, () -> path);
    if (offset < 0) {
      throw new EbbException(INVALID_ARGUMENT, "%s: Offset %d is negative.", path, offset);
    }
    LocateResponse.Builder response =
        LocateResponse.newBuilder()
            .setStatus(file.status(path))
            .setLastBlockId(view.get(Schema.Counter.LAST_BLOCK_ID))
            .addAllBlocks(sealedBlocks(view, file, offset));
    Optional<BlockId> open = OpenFile.openBlock(view, file);
    if (open.isPresent()) {
      if (!blocks.knows(open.get())) {
        // With no nodes to ask, the reader would take them all for dead.
        throw new EbbException(NOT_READY, "%s: Its last block has only just been added.", path);
      }
      response.setOpenBlock(located(open.get()).setOffset(file.row().getLength()));
    }
    return response.build();
  }

  private List<LocatedBlock> sealedBlocks(View view, Inode file, long offset) throws EbbException {
    List<LocatedBlock> run = new ArrayList<>();
    for (Contents.Extent extent : Contents.extents(view, file.row(), offset, PAGE_BLOCKS)) {
      run.add(
          located(extent.block())
              .setOffset(extent.offset())
              .setLength(extent.length())
              .setJoinedIn(extent.joinedIn())
              .build());
    }
    return run;
  }

  private LocatedBlock.Builder located(BlockId block) throws EbbException {
    List<NodeAddress> nodes = blocks.locate(block);
    if (nodes.isEmpty()) {
      blocks.checkStarted();
      // The last reports may have come in between.
      nodes = blocks.locate(block);
    }
    return LocatedBlock.newBuilder().setId(block.value()).addAllNodes(nodes);
  }

  public Empty checkLease(CheckLeaseRequest request, User user) throws EbbException {
    Claim claim = new Claim(user, request.getClient(), request.getInode(), request.getGeneration());
    try (Snapshot rows = store.snapshot()) {
      if (claim.lease(rows).isEmpty() || Inode.pathOf(rows, claim.inode()).isEmpty()) {
        throw OpenFile.leaseLost(rows, claim.inode(), user);
      }
    }
    return Empty.getDefaultInstance();
  }

  public CheckedFile checkBlock(CheckBlockRequest request) throws EbbException {
    BlockId block = new BlockId(request.getBlockId());
    // Checked before the rows are read, so that a block deleted meanwhile is not called missing.
    CheckedBlock checked = isStored(block) ? check(block) : null;
    try (Snapshot rows = store.snapshot()) {
      Optional<FileStatus> file = BlockOwners.fileOf(rows, block);
      if (checked == null || file.isEmpty()) {
        throw new EbbException(NOT_FOUND, "%s belongs to no file.", block);
      }
      return CheckedFile.newBuilder().setStatus(file.get()).addBlocks(checked).build();
    }
  }

  /** Calls no block missing while its replicas may only be unreported. */
  CheckedBlock check(BlockId block) throws EbbException {
    CheckedBlock checked = blocks.check(block);
    if (!checked.getMissing()) {
      return checked;
    }
    blocks.checkStarted();
    return blocks.check(block);
  }

  boolean isStored(BlockId block) throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      return rows.get(Schema.BLOCKS, block) != null;
    }
  }
}
