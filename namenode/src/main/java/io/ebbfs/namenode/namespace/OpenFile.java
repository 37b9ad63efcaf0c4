package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.LEASE_LOST;

import com.google.common.collect.Lists;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.EntryKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Deliveries;
import io.ebbfs.proto.CompleteResponse;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A file and its lease, during one operation. Each method leaves the rows up to date. */
final class OpenFile {
  private final Transaction tx;
  private final User user;
  private Inode inode;
  private LeaseRow lease;

  /** For going on without the writer. */
  OpenFile(Transaction tx, long id, LeaseRow lease) {
    this(tx, id, lease, User.SYSTEM);
  }

  private OpenFile(Transaction tx, long id, LeaseRow lease, User user) {
    this.tx = tx;
    this.user = user;
    this.inode = Inode.withId(tx, id);
    this.lease = lease;
  }

  static OpenFile heldBy(Transaction tx, Claim claim) throws EbbException {
    LeaseRow lease = claim.lease(tx).orElseThrow(() -> leaseLost(tx, claim.inode(), claim.user()));
    return new OpenFile(tx, claim.inode(), lease, claim.user());
  }

  static String holder(LeaseRow lease) {
    return "client " + lease.getClient() + " at " + lease.getHost();
  }

  /** Anyone can claim any inode, so a file that the user cannot see is taken for a deleted one. */
  static EbbException leaseLost(View view, long id, User user) {
    return VisiblePaths.of(view, id, user, name -> false)
        .map(
            path ->
                new EbbException(
                    LEASE_LOST,
                    "%s: No longer open for this writer, as its lease expired or was taken away;"
                        + " see what the file holds, and append the rest.",
                    path))
        .orElseGet(
            () ->
                new EbbException(
                    LEASE_LOST,
                    "The file being written (inode %d) was deleted, replaced or given up; write it"
                        + " again.",
                    id));
  }

  static Optional<BlockId> openBlock(View view, Inode file) {
    LeaseRow lease = file.row().getOpen() ? view.get(Schema.LEASES, file.id()) : null;
    return lease == null ? Optional.empty() : openBlock(lease);
  }

  static Optional<BlockId> openBlock(LeaseRow lease) {
    return lease.getLastBlock() == 0 || lease.hasLastLength()
        ? Optional.empty()
        : Optional.of(new BlockId(lease.getLastBlock()));
  }

  LeaseRow lease() {
    return lease;
  }

  InodeRow row() {
    return inode.row();
  }

  /** Throws if the file lies in a deleted tree that has not been reclaimed yet. */
  private String path() throws EbbException {
    return Inode.pathOf(tx, inode.id()).orElseThrow(() -> leaseLost(tx, inode.id(), user));
  }

  /** What to call the file before its writer, out of whose reach it may have been moved. */
  String name() throws EbbException {
    String path = path();
    return VisiblePaths.of(tx, inode.id(), user, name -> true).isPresent()
        ? path
        : "Inode " + inode.id();
  }

  BlockId addBlock(ContentRow content, List<NodeAddress> pipeline) {
    BlockId block = new BlockId(tx.next(Counter.LAST_BLOCK_ID));
    tx.put(
        Schema.BLOCKS,
        block,
        BlockRow.newBuilder()
            .setContent(row().getContent())
            .setReplication(content.getReplication())
            .setPolicy(content.getPolicy())
            .addAllMembers(Lists.transform(pipeline, NodeAddress::getId))
            .build());
    save(lease.toBuilder().setLastBlock(block.value()).clearLastLength());
    return block;
  }

  /** An unpublished file is in no directory, so no change of policy finds it there. */
  void catchUpWithPolicy() throws EbbException {
    long changes = tx.get(Counter.POLICY_CHANGES);
    if (lease.hasTarget() && row().getPolicyChanges() < changes) {
      Restamps.stampFile(tx, inode, Policies.forNewFile(Trail.asFarAsItGoes(tx, path())));
      inode = inode.update(tx, row().toBuilder().setPolicyChanges(changes));
    }
  }

  /** Seals the open block. At length 0 that drops it. */
  void seal(long length) {
    BlockId block = openBlock(lease).orElseThrow();
    if (length == 0) {
      tx.delete(Schema.BLOCKS, block);
    } else {
      Contents.append(
          tx, row().getContent(), new Contents.Extent(block, row().getLength(), length));
      inode = inode.update(tx, row().toBuilder().setLength(row().getLength() + length));
    }
    save(lease.toBuilder().setLastLength(length));
  }

  /** Closes the file for its writer, and gives it its name if it has none yet. */
  CompleteResponse complete(OptionalInt checksum) throws EbbException {
    String path = path();
    if (lease.getTarget().hasReplica()) {
      Arrivals.complete(tx, inode, lease, checksum);
      return CompleteResponse.getDefaultInstance();
    }

    if (awaitsName()) {
      catchUpWithPolicy();
      Trail trail = new Trail(tx, EbbPath.of(path), user);
      trail.checkCreatable(lease.getTarget().getOverwrite());
      EntryKey unnamed = inode.key();
      inode = Tree.place(tx, trail, row());
      tx.delete(Schema.ENTRIES, unnamed);
    }
    return close(checksum);
  }

  /** Nobody has seen such a file, so it is kept only if its writer completes it. */
  private boolean awaitsName() {
    return lease.hasTarget() && !lease.getTarget().getDisplaced();
  }

  /** Goes on without the writer. An open block has to be recovered before the file can close. */
  void endLease() {
    if (awaitsName()) {
      Garbage.discard(tx, inode);
    } else if (openBlock(lease).isPresent()) {
      save(lease.toBuilder().setEnded(true));
    } else {
      close(OptionalInt.empty());
    }
  }

  /** The checksum is of what this writer added. */
  CompleteResponse close(OptionalInt checksum) {
    BucketPath at = BucketPath.ofInode(tx, inode.id()).orElse(null);
    tx.delete(Schema.LEASES, inode.id());
    inode = inode.update(tx, closedRow());
    if (at == null) {
      if (lease.getTarget().getDisplaced()) {
        // Its bucket has been deleted.
        Garbage.discard(tx, inode);
      }
      return CompleteResponse.getDefaultInstance();
    }

    VersionRow version = Versions.add(tx, at, row(), History.closed(row(), lease, checksum));
    if (lease.getTarget().getDisplaced()) {
      Garbage.discard(tx, inode);
      Showing.refresh(tx, at);
    } else {
      inode = Versions.showing(tx, inode, version);
    }
    return CompleteResponse.newBuilder()
        .setVersionId(version.getVersion().getId())
        .putAllAwaited(Deliveries.synchronous(tx, at.bucket(), version))
        .build();
  }

  private InodeRow.Builder closedRow() {
    return row().toBuilder().setOpen(false).setModifiedMillis(tx.nowMillis());
  }

  private void save(LeaseRow.Builder changed) {
    lease = changed.build();
    tx.put(Schema.LEASES, inode.id(), lease);
  }
}
