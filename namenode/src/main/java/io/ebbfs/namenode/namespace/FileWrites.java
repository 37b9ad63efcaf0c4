package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static io.ebbfs.proto.ErrorCode.STRICT_POLICY;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.AbortRequest;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.AddBlockResponse;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.CompleteResponse;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.SealBlockRequest;
import io.ebbfs.proto.SealBlockResponse;
import io.ebbfs.proto.WrittenBlock;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.proto.rows.PolicyRow;
import io.ebbfs.proto.rows.PoolRow;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The decisions on a writer's calls, from Create to Complete. */
final class FileWrites {
  private final BlockLayer blocks;
  private final Leases leases;
  private final int defaultReplication;
  private final long defaultBlockSize;

  FileWrites(BlockLayer blocks, Leases leases, Config config) {
    this.blocks = blocks;
    this.leases = leases;
    this.defaultReplication = config.get(Settings.REPLICATION);
    this.defaultBlockSize = config.get(Settings.BLOCK_SIZE);
  }

  CreateResponse create(Transaction tx, CreateRequest request, User user, String host)
      throws EbbException {
    EbbPath path = EbbPath.of(request.getPath());
    int replication =
        request.getReplication() == 0
            ? defaultReplication
            : Arguments.replication(path, request.getReplication());
    long blockSize =
        request.getBlockSize() == 0
            ? defaultBlockSize
            : Arguments.blockSize(path, request.getBlockSize());
    int mode = request.hasMode() ? Arguments.mode(path, request.getMode()) : Inode.FILE_MODE;
    int parentsMode =
        request.hasParentsMode()
            ? Arguments.mode(path, request.getParentsMode())
            : Inode.DIRECTORY_MODE;
    Trail trail = new Trail(tx, path, user);
    trail.checkCreatable(request.getOverwrite());
    if (!trail.parentExists()) {
      if (request.getParentMustExist()) {
        throw Trail.notFound(path.parent());
      }
      int inherited = trail.at(trail.reached()).row().getMode();
      Tree.makeDirectories(tx, trail, trail.depth() - 1, inherited & parentsMode);
      trail = new Trail(tx, path, user);
    }

    Inode parent = trail.parent();
    InodeRow file =
        withNewContent(tx, parent.newChild(tx, user, mode), replication, blockSize, trail);
    LeaseRow.Builder lease = Holder.of(user, request.getCall().getClient()).newLease(host);
    if (request.getPublishOnClose()) {
      lease.setTarget(
          LeaseRow.Target.newBuilder()
              .setDirectory(parent.id())
              .setName(path.name())
              .setOverwrite(request.getOverwrite()));
      Inode.unpublished(file).insert(tx);
    } else {
      Tree.place(tx, trail, file);
    }
    return leases.grant(tx, file, lease.build(), BucketPath.within(trail).isPresent());
  }

  /** As {@link #withNewContent}, with this cluster's defaults. */
  InodeRow withDefaultContent(Transaction tx, InodeRow.Builder file, Trail trail) {
    return withNewContent(tx, file, defaultReplication, defaultBlockSize, trail);
  }

  /** Returns an empty, open file for the end of the trail. */
  private static InodeRow withNewContent(
      Transaction tx, InodeRow.Builder file, int replication, long blockSize, Trail trail) {
    long id = file.getId();
    tx.put(
        Schema.CONTENTS,
        id,
        ContentRow.newBuilder()
            .setReferences(1)
            .setReplication(replication)
            .setPolicy(Policies.forNewFile(trail))
            .setInode(id)
            .build());
    return file.setContent(id)
        .setReplication(replication)
        .setBlockSize(blockSize)
        .setPolicyChanges(tx.get(Counter.POLICY_CHANGES))
        .setOpen(true)
        .build();
  }

  /**
   * What must be on the minimum number of nodes before a writer may go on from its last block, of
   * which it says {@code claimed}. The length is 0 if there is nothing to wait for, as for a call
   * that has been answered already or will be refused.
   */
  static WrittenBlock mustBeDurable(View view, Claim writer, WrittenBlock claimed) {
    LeaseRow lease = writer.lease(view).orElse(null);
    if (lease == null) {
      return WrittenBlock.getDefaultInstance();
    }
    if (lease.hasLastLength()) {
      return lastSealed(lease);
    }
    boolean plausible =
        claimed.getId() != 0
            && claimed.getId() == lease.getLastBlock()
            && fits(claimed, Inode.withId(view, writer.inode()).row());
    return plausible ? claimed : WrittenBlock.getDefaultInstance();
  }

  AddBlockResponse addBlock(
      Transaction tx, AddBlockRequest request, User user, WrittenBlock durable)
      throws EbbException {
    OpenFile file = OpenFile.heldBy(tx, Claim.of(request, user));
    finishLastBlock(file, request.getPrevious(), durable);
    file.catchUpWithPolicy();
    ContentRow content = tx.require(Schema.CONTENTS, file.row().getContent());
    if (isFull(tx, file.row())) {
      throw tooManyBlocks(file.name());
    }
    long blockSize = file.row().getBlockSize();
    long maxLength =
        request.getMaxLength() > 0 ? Math.min(request.getMaxLength(), blockSize) : blockSize;
    Set<String> excluded = new HashSet<>(request.getExcludedNodesList());
    PolicyRow policy =
        content.getPolicy() == Policies.NONE ? null : tx.get(Schema.POLICIES, content.getPolicy());
    List<NodeAddress> pipeline;
    try {
      pipeline =
          blocks.choosePipeline(
              new BlockId(tx.get(Counter.LAST_BLOCK_ID) + 1),
              content.getReplication(),
              content.getPolicy(),
              maxLength,
              node -> !excluded.contains(node.value()) && takesBlocks(tx, node, policy));
    } catch (EbbException e) {
      throw e.code() == STRICT_POLICY ? strictRefusal(tx, file, user, policy, e) : e;
    }
    return AddBlockResponse.newBuilder()
        .setBlockId(file.addBlock(content, pipeline).value())
        .addAllPipeline(pipeline)
        .setMaxLength(maxLength)
        .build();
  }

  /** The block layer knows neither the file nor the directory whose policy it is. */
  private static EbbException strictRefusal(
      View view, OpenFile file, User user, @Nullable PolicyRow policy, EbbException refusal)
      throws EbbException {
    return refusal.reworded(
        "%s: %s Retry in %s%s.",
        file.name(),
        refusal.getMessage(),
        Units.time(refusal.retryAfter().orElseThrow()),
        Optional.ofNullable(policy)
            .flatMap(set -> VisiblePaths.of(view, set.getDirectory(), user, name -> false))
            .map(path -> "; the policy is set on " + path)
            .orElse(""));
  }

  static boolean isFull(View view, InodeRow file) {
    return Contents.sealedBlocks(view, file) >= Limits.MAX_BLOCKS_PER_FILE;
  }

  static EbbException tooManyBlocks(String file) {
    return new EbbException(
        REFUSED,
        "%s: A file has at most %d blocks, and each append starts one; go on in a new file, or"
            + " merge its blocks with 'ebb dfs -cp' and, if they are full, a larger"
            + " dfs.blocksize.",
        file,
        Limits.MAX_BLOCKS_PER_FILE);
  }

  /**
   * Asks the rows, which the block layer lags behind. So no block is placed on a node after the
   * edit that starts its drain, moves it to a pending pool, or sets a strict policy without it.
   */
  private static boolean takesBlocks(View view, NodeId id, @Nullable PolicyRow policy) {
    NodeRow node = view.get(Schema.NODES, id);
    return node != null
        && node.getAdminState() == AdminState.NORMAL
        && !node.getDead()
        && !node.getShutOut()
        && !isPending(view, node.getAddress().getPool())
        && (policy == null || allows(policy.getPolicy(), node.getAddress().getPool()));
  }

  private static boolean isPending(View view, String pool) {
    PoolRow row = view.get(Schema.POOLS, pool);
    return row != null && row.getPending();
  }

  private static boolean allows(Policy policy, String pool) {
    return !policy.getStrict()
        || policy.getSharesList().stream().anyMatch(share -> share.getPool().equals(pool));
  }

  static SealBlockResponse sealBlock(Transaction tx, SealBlockRequest request, User user)
      throws EbbException {
    OpenFile file = OpenFile.heldBy(tx, Claim.of(request, user));
    return SealBlockResponse.newBuilder().setLength(seal(file, request.getBlock())).build();
  }

  static CompleteResponse complete(
      Transaction tx, CompleteRequest request, User user, WrittenBlock durable)
      throws EbbException {
    OpenFile file = OpenFile.heldBy(tx, Claim.of(request, user));
    finishLastBlock(file, request.getLast(), durable);
    return file.complete(
        request.hasChecksum() ? OptionalInt.of(request.getChecksum()) : OptionalInt.empty());
  }

  /** Reclaiming a tree does not find the unpublished files that were meant for it. */
  static void discardIfDeleted(Transaction tx, long inode) {
    if (tx.get(Schema.LEASES, inode) != null && Inode.pathOf(tx, inode).isEmpty()) {
      Garbage.discard(tx, Inode.withId(tx, inode));
    }
  }

  static Empty abort(Transaction tx, AbortRequest request, User user) throws EbbException {
    OpenFile.heldBy(tx, Claim.of(request, user)).endLease();
    return Empty.getDefaultInstance();
  }

  /** Leaves the file with no open block, and its last one known to have the minimum of copies. */
  private static void finishLastBlock(OpenFile file, WrittenBlock claimed, WrittenBlock durable)
      throws EbbException {
    if (claimed.getId() != 0) {
      long sealed = seal(file, claimed);
      if (sealed != claimed.getLength()) {
        throw new EbbException(
            REFUSED,
            "%s: %s was sealed at %d bytes, not %d; go on from the length that SealBlock returns.",
            file.name(),
            new BlockId(claimed.getId()),
            sealed,
            claimed.getLength());
      }
    }
    Optional<BlockId> open = OpenFile.openBlock(file.lease());
    if (open.isPresent()) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: %s is still open; give its length, or seal it first.",
          file.name(),
          open.get());
    }
    WrittenBlock last = lastSealed(file.lease());
    if (last.getLength() > 0
        && (last.getId() != durable.getId() || last.getLength() != durable.getLength())) {
      throw new EbbException(
          NOT_READY, "%s: Its last block was sealed during the call; try again.", file.name());
    }
  }

  /** Seals the last block unless recovery has done so, and returns the length that it has. */
  private static long seal(OpenFile file, WrittenBlock claimed) throws EbbException {
    BlockId block = new BlockId(claimed.getId());
    if (claimed.getId() == 0 || claimed.getId() != file.lease().getLastBlock()) {
      throw new EbbException(INVALID_ARGUMENT, "%s: %s is not its last block.", file.name(), block);
    }
    if (!fits(claimed, file.row())) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: A length of %d does not fit its block size of %d.",
          file.name(),
          claimed.getLength(),
          file.row().getBlockSize());
    }
    if (!file.lease().hasLastLength()) {
      file.seal(claimed.getLength());
    }
    long sealed = file.lease().getLastLength();
    if (sealed < claimed.getLength()) {
      throw new EbbException(
          IO_ERROR,
          "%s: Only %d of the %d bytes written to %s outlasted the failure of all its datanodes;"
              + " the file ends there, so append the rest.",
          file.name(),
          sealed,
          claimed.getLength(),
          block);
    }
    return sealed;
  }

  private static boolean fits(WrittenBlock block, InodeRow file) {
    return block.getLength() >= 0 && block.getLength() <= file.getBlockSize();
  }

  private static WrittenBlock lastSealed(LeaseRow lease) {
    return WrittenBlock.newBuilder()
        .setId(lease.getLastBlock())
        .setLength(lease.getLastLength())
        .build();
  }
}
