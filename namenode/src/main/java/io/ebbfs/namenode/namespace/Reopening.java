package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.AppendRequest;
import io.ebbfs.proto.ConcatRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.RecoverLeaseRequest;
import io.ebbfs.proto.TruncateRequest;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The decisions that change a file after its writer: append, truncate, concat, ending a lease. */
final class Reopening {
  private final Leases leases;

  Reopening(Leases leases) {
    this.leases = leases;
  }

  /** Ends the file's lease if its writer has been silent past the soft limit. */
  void takeOverIfAbandoned(Transaction tx, String path, User user) {
    long id;
    try {
      id = new Trail(tx, EbbPath.of(path), user).file(Right.WRITE).id();
    } catch (EbbException e) {
      // The call's own edit meets the same refusal, and remembers it.
      return;
    }
    LeaseRow lease = tx.get(Schema.LEASES, id);
    if (lease != null && !lease.getEnded() && leases.mayBeTakenOver(lease)) {
      new OpenFile(tx, id, lease).endLease();
    }
  }

  static FileStatus recoverLease(Transaction tx, RecoverLeaseRequest request, User user)
      throws EbbException {
    EbbPath path = EbbPath.of(request.getPath());
    long id = new Trail(tx, path, user).file(Right.WRITE).id();
    LeaseRow lease = tx.get(Schema.LEASES, id);
    if (lease != null) {
      new OpenFile(tx, id, lease).endLease();
    }
    return Inode.withId(tx, id).status(path.toString());
  }

  CreateResponse append(Transaction tx, AppendRequest request, User user, String host)
      throws EbbException {
    EbbPath path = EbbPath.of(request.getPath());
    Trail trail = new Trail(tx, path, user);
    Inode file = extensibleFile(tx, trail);
    if (FileWrites.isFull(tx, file.row())) {
      throw FileWrites.tooManyBlocks(path.toString());
    }
    LeaseRow.Builder lease =
        Holder.of(user, request.getCall().getClient())
            .newLease(host)
            .setStart(file.row().getLength());
    Optional<BucketPath> at = BucketPath.within(trail);
    at.ifPresent(it -> History.addingTo(History.shownBy(tx, it, file).getVersion(), lease));
    InodeRow opened = file.update(tx, nextGeneration(tx, file).setOpen(true)).row();
    return leases.grant(tx, opened, lease.build(), at.isPresent());
  }

  private Inode extensibleFile(Transaction tx, Trail trail) throws EbbException {
    closedFile(tx, trail, Right.WRITE);
    return SharedContents.makeExtensible(
        tx, History.beforeChange(tx, trail), trail.path().toString());
  }

  Empty truncate(Transaction tx, TruncateRequest request, User user) throws EbbException {
    EbbPath path = EbbPath.of(request.getPath());
    Trail trail = new Trail(tx, path, user);
    InodeRow row = closedFile(tx, trail, Right.WRITE).row();
    long length = request.getLength();
    if (length < 0 || length > row.getLength()) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: Cannot truncate to %d bytes; give a length from 0 to its own, %d.",
          path,
          length,
          row.getLength());
    }
    if (length < row.getLength()) {
      Inode file = History.beforeChange(tx, trail);
      Inode cut =
          file.update(
              tx,
              nextGeneration(tx, file)
                  .setLength(length)
                  .setTruncations(row.getTruncations() + 1)
                  .setTruncatedTo(length)
                  .setModifiedMillis(tx.nowMillis()));
      BucketPath.within(trail)
          .ifPresentOrElse(
              at -> addVersion(tx, at, cut), () -> Garbage.cut(tx, row.getContent(), length));
    }
    return Empty.getDefaultInstance();
  }

  Empty concat(Transaction tx, ConcatRequest request, User user) throws EbbException {
    EbbPath path = EbbPath.of(request.getTarget());
    Trail trail = new Trail(tx, path, user);
    List<Trail> sources = sourcesOf(tx, request, closedFile(tx, trail, Right.WRITE), user);
    Inode target = extensibleFile(tx, trail);

    InodeRow.Builder joined = nextGeneration(tx, target).setModifiedMillis(tx.nowMillis());
    for (Trail source : sources) {
      InodeRow row = History.beforeChange(tx, source).row();
      Contents.join(tx, row, joined.build());
      joined.setLength(joined.getLength() + row.getLength());
    }
    Inode whole = target.update(tx, joined);
    BucketPath.within(trail).ifPresent(at -> addVersion(tx, at, whole));

    // Only now, as a source may share the target's content, whose new end must be pinned first.
    for (Trail source : sources) {
      Tree.remove(tx, new Trail(tx, source.path(), user), /* recursive= */ false);
    }
    return Empty.getDefaultInstance();
  }

  /** For a file that has changed at its end, and still names the version that it showed before. */
  private static void addVersion(Transaction tx, BucketPath at, Inode file) {
    Versions.addShown(
        tx, at, file, Versions.madeFrom(History.shownBy(tx, at, file).getVersion(), file.row()));
  }

  /** The limits keep the edit small, and are checked before any block is read. */
  private List<Trail> sourcesOf(View view, ConcatRequest request, Inode target, User user)
      throws EbbException {
    String path = request.getTarget();
    List<Trail> sources = new ArrayList<>();
    Set<Long> named = new HashSet<>(Set.of(target.id()));
    long blocks = 0;
    for (String name : request.getSourcesList()) {
      Trail trail = new Trail(view, EbbPath.of(name), user);
      Inode source = closedFile(view, trail, Right.READ);
      trail.checkRemovable();
      if (!named.add(source.id())) {
        throw new EbbException(
            INVALID_ARGUMENT, "%s: Is named twice among the files to join.", trail.path());
      }
      blocks += Contents.sealedBlocks(view, source.row());
      sources.add(trail);
    }
    if (blocks > Limits.MAX_BLOCKS_PER_EDIT) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: Cannot join %d blocks to it; name files with at most %d at a time.",
          path,
          blocks,
          Limits.MAX_BLOCKS_PER_EDIT);
    }
    if (blocks + Contents.sealedBlocks(view, target.row()) > Limits.MAX_BLOCKS_PER_FILE) {
      throw FileWrites.tooManyBlocks(path);
    }
    return sources;
  }

  /** It follows the txid, so that a restored backup gives out none that a client has seen. */
  private static InodeRow.Builder nextGeneration(Transaction tx, Inode file) {
    return file.row().toBuilder()
        .setGeneration(Math.max(file.row().getGeneration() + 1, tx.txid()));
  }

  private Inode closedFile(View view, Trail trail, Right right) throws EbbException {
    EbbPath path = trail.path();
    Inode file = trail.file(right);
    LeaseRow lease = view.get(Schema.LEASES, file.id());
    if (lease != null && lease.getEnded()) {
      throw new EbbException(
          NOT_READY,
          "%s: Its last writer is gone, and the datanodes of its last block have not yet told its"
              + " length; check them with 'ebb dfsadmin -report'.",
          path);
    }
    if (lease != null) {
      throw new EbbException(
          REFUSED,
          "%s: Is being written by %s; wait until that closes it or has been silent for %s, or stop"
              + " it with 'ebb debug recoverLease'.",
          path,
          OpenFile.holder(lease),
          Units.time(leases.softLimit()));
    }
    if (view.require(Schema.CONTENTS, file.row().getContent()).getCuts() > 0) {
      throw new EbbException(IN_PROGRESS, "%s: Its truncated blocks are being freed.", path);
    }
    return file;
  }
}
