package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.google.common.base.Utf8;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.EntryKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.DeleteRequest;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.RenameRequest;
import io.ebbfs.proto.SetAttributesRequest;
import io.ebbfs.proto.rows.InodeRow;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** Changes to names and attributes. */
final class Tree {
  private Tree() {}

  static Empty mkdir(Transaction tx, MkdirRequest request, User user) throws EbbException {
    EbbPath path = EbbPath.of(request.getPath());
    int mode = request.hasMode() ? Arguments.mode(path, request.getMode()) : Inode.DIRECTORY_MODE;
    Trail trail = new Trail(tx, path, user);
    if (trail.exists()) {
      if (!request.getParents() || !trail.target().isDirectory()) {
        throw new EbbException(ALREADY_EXISTS, "%s: File exists.", path);
      }
    } else if (request.getParents() || trail.parentExists()) {
      trail.checkAncestorWritable();
      makeDirectories(tx, trail, trail.depth(), mode);
    } else {
      throw Trail.notFound(path.parent());
    }
    return Empty.getDefaultInstance();
  }

  static Empty delete(Transaction tx, DeleteRequest request, User user, Clearance below)
      throws EbbException {
    Trail trail = new Trail(tx, EbbPath.of(request.getPath()), user);
    trail.checkRemovable();
    if (!request.getRecursive()) {
      trail.checkEmpty();
    } else if (!user.isSuperuser() && trail.target().hasChildren(tx)) {
      below.check(trail.target());
    }
    remove(tx, trail, request.getRecursive());
    return Empty.getDefaultInstance();
  }

  /** Takes the end of the trail out of its directory. */
  static void remove(Transaction tx, Trail trail, boolean recursive) throws EbbException {
    touch(tx, Inode.at(tx, trail.parent().key()));
    BucketPath at = BucketPath.within(trail).orElse(null);
    if (at == null) {
      Buckets.beforeDelete(tx, trail);
      Garbage.discard(tx, trail.target());
    } else {
      if (recursive) {
        Buckets.checkUnlocked(tx, trail, at);
      }
      History.delete(tx, at, trail.target());
    }
  }

  static Empty rename(Transaction tx, RenameRequest request, User user) throws EbbException {
    Trail source = new Trail(tx, EbbPath.of(request.getSource()), user);
    Inode moved = source.target();
    EbbPath path = EbbPath.of(request.getTarget());
    if (source.path().isRoot()) {
      throw new EbbException(REFUSED, "/: The root cannot be renamed.");
    }
    source.checkRemovable();
    Trail target = new Trail(tx, path, user);
    if (request.getIntoDirectory() && target.exists() && target.target().isDirectory()) {
      path = path.resolve(source.path().name());
      target = new Trail(tx, path, user);
    }
    if (path.equals(source.path())) {
      if (request.getOverwrite() || request.getIntoDirectory()) {
        return Empty.getDefaultInstance();
      }
    } else if (path.startsWith(source.path())) {
      throw new EbbException(
          INVALID_ARGUMENT, "%s: Cannot move a directory into itself, to %s.", source.path(), path);
    }
    if (!target.parentExists()) {
      throw Trail.notFound(path.parent());
    }
    target.checkAncestorWritable();
    target.checkAvailable(moved.isDirectory(), request.getOverwrite());
    if (target.exists()) {
      target.checkRemovable();
      if (target.target().row().getBucket()) {
        throw new EbbException(REFUSED, "%s: Is a bucket, so no rename replaces it.", path);
      }
    }
    checkReachable(source.path(), moved.row(), path);
    InodeRow row = Restamps.beforeRename(tx, source);
    Inode placed = place(tx, target, row);
    tx.delete(Schema.ENTRIES, moved.key());
    if (placed.key().parent() != moved.key().parent()) {
      // Read again, as it may be an ancestor of the target and so have just changed.
      touch(tx, Inode.at(tx, source.parent().key()));
    }
    if (moved.isDirectory()) {
      // Voids each Clearance of a tree that the target lies in.
      changeAncestors(tx, target, above -> above.setArrivals(above.getArrivals() + 1));
    }
    Buckets.afterRename(tx, source, target);
    Moves.record(tx, source, target, placed);
    return Empty.getDefaultInstance();
  }

  /** Changes the directories between the root and the end of a trail, as they are by now. */
  static void changeAncestors(Transaction tx, Trail trail, UnaryOperator<InodeRow.Builder> change) {
    for (int depth = 1; depth < trail.depth(); depth++) {
      Inode above = Inode.at(tx, trail.at(depth).key());
      above.update(tx, change.apply(above.row().toBuilder()));
    }
  }

  private static void checkReachable(EbbPath source, InodeRow moved, EbbPath target)
      throws EbbException {
    if (target.names().size() + moved.getLevelsBelow() > Limits.MAX_PATH_DEPTH
        || Utf8.encodedLength(target.toString()) + moved.getPathBytesBelow()
            > Limits.MAX_PATH_BYTES) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: Paths that it holds or once held would pass the limit of %d levels or %d bytes at"
              + " %s; choose a shorter target.",
          source,
          Limits.MAX_PATH_DEPTH,
          Limits.MAX_PATH_BYTES,
          target);
    }
  }

  static Empty setAttributes(Transaction tx, SetAttributesRequest request, User user)
      throws EbbException {
    EbbPath path = EbbPath.of(request.getPath());
    Trail trail = new Trail(tx, path, user);
    Inode inode = History.beforeChange(tx, trail.existing());
    InodeRow.Builder row = inode.row().toBuilder();
    if (request.hasOwner()) {
      row.setOwner(Arguments.principal(path, request.getOwner()));
      user.checkChown(inode, path.toString(), row.getOwner());
    }
    if (request.hasGroup()) {
      row.setGroup(Arguments.principal(path, request.getGroup()));
      user.checkChgrp(inode, path.toString(), row.getGroup());
    }
    if (request.hasMode()) {
      row.setMode(Arguments.mode(path, request.getMode()));
      user.checkChmod(inode, path.toString());
    }
    if (request.hasModifiedMillis() || request.hasReplication()) {
      user.check(Right.WRITE, inode, path::toString);
    }
    if (request.hasModifiedMillis()) {
      row.setModifiedMillis(request.getModifiedMillis());
    }
    if (request.hasReplication()) {
      if (inode.isDirectory()) {
        throw new EbbException(
            IS_A_DIRECTORY, "%s: Is a directory; only files have a replication.", path);
      }
      row.setReplication(Arguments.replication(path, request.getReplication()));
      Contents.setReplication(tx, inode, request.getReplication());
    }
    Inode changed = inode.update(tx, row);
    BucketPath.within(trail).ifPresent(at -> History.changedAttributes(tx, at, changed));
    return Empty.getDefaultInstance();
  }

  /**
   * Makes the directories that the trail lacks, down to {@code depth}. Those above its end are not
   * sticky, and let their owner add the next whatever the mode.
   */
  static void makeDirectories(Transaction tx, Trail trail, int depth, int mode) {
    int parentsMode = (mode & 0777) | 0300;
    Inode existing = trail.at(trail.reached());
    linkMissing(
        tx,
        trail,
        depth,
        at -> existing.newChild(tx, trail.user(), at == trail.depth() ? mode : parentsMode));
    History.madeDirectories(tx, trail, depth);
  }

  /** From the bottom up, so that no row is written twice. Each comes from its depth. */
  static void linkMissing(
      Transaction tx, Trail trail, int depth, IntFunction<InodeRow.Builder> directoryAt) {
    int top = trail.reached() + 1;
    InodeRow child = directoryAt.apply(depth).build();
    for (int at = depth; at > top; at--) {
      InodeRow.Builder parent = directoryAt.apply(at - 1);
      new Inode(new EntryKey(parent.getId(), trail.nameAt(at)), child).insert(tx);
      cover(parent, trail.nameAt(at), child);
      child = parent.build();
    }
    link(tx, trail, top, child);
  }

  /** Puts an inode at the end of the trail, in place of what is there. The parent must exist. */
  static Inode place(Transaction tx, Trail trail, InodeRow row) {
    if (trail.exists()) {
      Garbage.discard(tx, History.beforeChange(tx, trail));
    }
    return link(tx, trail, trail.depth(), row);
  }

  private static Inode link(Transaction tx, Trail trail, int depth, InodeRow row) {
    Inode parent = trail.at(depth - 1);
    Inode linked = new Inode(new EntryKey(parent.id(), trail.nameAt(depth)), row);
    linked.insert(tx);
    InodeRow.Builder changed = parent.row().toBuilder().setModifiedMillis(tx.nowMillis());
    boolean grew = cover(changed, trail.nameAt(depth), row);
    Inode child = parent.update(tx, changed);
    for (int at = depth - 2; grew && at >= 0; at--) {
      Inode ancestor = trail.at(at);
      changed = ancestor.row().toBuilder();
      grew = cover(changed, child.key().name(), child.row());
      if (grew) {
        child = ancestor.update(tx, changed);
      }
    }
    return linked;
  }

  /** Extends a directory's record of what is below it to a child. Returns whether it grew. */
  private static boolean cover(InodeRow.Builder directory, String name, InodeRow child) {
    int levels = 1 + child.getLevelsBelow();
    int bytes = 1 + Utf8.encodedLength(name) + child.getPathBytesBelow();
    boolean grows = levels > directory.getLevelsBelow() || bytes > directory.getPathBytesBelow();
    directory.setLevelsBelow(Math.max(levels, directory.getLevelsBelow()));
    directory.setPathBytesBelow(Math.max(bytes, directory.getPathBytesBelow()));
    return grows;
  }

  static void touch(Transaction tx, Inode directory) {
    directory.update(tx, directory.row().toBuilder().setModifiedMillis(tx.nowMillis()));
  }
}
