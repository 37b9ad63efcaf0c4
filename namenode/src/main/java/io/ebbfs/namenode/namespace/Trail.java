package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_EMPTY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.EntryKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The inodes along a path, as far as they existed when a user followed it. There is none through a
 * directory that the user may not traverse, so nothing behind one is ever looked up.
 */
final class Trail {
  private final View view;
  private final EbbPath path;
  private final User user;

  /** One for each name. The root is read only if it is needed. */
  private final List<Inode> found;

  private @Nullable Inode root;

  Trail(View view, EbbPath path, User user) throws EbbException {
    this(view, path, user, new ArrayList<>());
    while (mayGoOn()) {
      check(Right.TRAVERSE, reached());
      if (!step()) {
        return;
      }
    }
    if (!exists()) {
      throw new EbbException(
          NOT_A_DIRECTORY, "%s: Not a directory (%s is a file).", path, pathAt(reached()));
    }
  }

  private Trail(View view, EbbPath path, User user, List<Inode> found) {
    this.view = view;
    this.path = path;
    this.user = user;
    this.found = found;
  }

  /** For the namenode itself. A file that is in the way ends it, and is no error. */
  static Trail asFarAsItGoes(View view, String path) {
    Trail trail = new Trail(view, EbbPath.ofStored(path), User.SYSTEM, new ArrayList<>());
    boolean found = true;
    while (found && trail.mayGoOn()) {
      found = trail.step();
    }
    return trail;
  }

  private boolean mayGoOn() {
    return !exists() && (found.isEmpty() || at(reached()).isDirectory());
  }

  /** Returns whether the next name is there. */
  private boolean step() {
    EntryKey key =
        new EntryKey(found.isEmpty() ? Inode.ROOT_ID : at(reached()).id(), nameAt(reached() + 1));
    InodeRow row = view.get(Schema.ENTRIES, key);
    return row != null && found.add(new Inode(key, row));
  }

  static EbbException notFound(EbbPath path) {
    return new EbbException(NOT_FOUND, "%s: No such file or directory.", path);
  }

  EbbPath path() {
    return path;
  }

  User user() {
    return user;
  }

  int depth() {
    return path.names().size();
  }

  /** The depth of the last inode that exists. */
  int reached() {
    return found.size();
  }

  boolean exists() {
    return reached() == depth();
  }

  boolean parentExists() {
    return reached() >= depth() - 1;
  }

  /** The root is at depth 0. */
  Inode at(int depth) {
    if (depth > 0) {
      return found.get(depth - 1);
    }
    if (root == null) {
      root = Inode.at(view, Inode.ROOT_KEY);
    }
    return root;
  }

  String pathAt(int depth) {
    return "/" + String.join("/", path.names().subList(0, depth));
  }

  String nameAt(int depth) {
    return path.names().get(depth - 1);
  }

  Inode parent() {
    return at(depth() - 1);
  }

  Trail existing() throws EbbException {
    if (!exists()) {
      throw notFound(path);
    }
    return this;
  }

  Inode target() throws EbbException {
    return existing().at(depth());
  }

  /** The file at the end, to which the user must have this right. */
  Inode file(Right right) throws EbbException {
    Inode target = target();
    if (target.isDirectory()) {
      throw new EbbException(IS_A_DIRECTORY, "%s: Is a directory.", path);
    }
    check(right, depth());
    return target;
  }

  void check(Right right, int depth) throws EbbException {
    if (!user.isSuperuser()) {
      user.check(right, at(depth), () -> pathAt(depth));
    }
  }

  /** Refuses unless the user may write to the last directory that exists above the end. */
  void checkAncestorWritable() throws EbbException {
    if (!path.isRoot()) {
      check(Right.WRITE, Math.min(reached(), depth() - 1));
    }
  }

  /** Refuses unless the user may take the end out of its directory. */
  void checkRemovable() throws EbbException {
    Inode target = target();
    if (path.isRoot()) {
      throw new EbbException(REFUSED, "/: The root cannot be deleted.");
    }
    checkAncestorWritable();
    user.checkSticky(parent(), target, path::toString);
  }

  /** Refuses unless the user may give this path to a new file. */
  void checkCreatable(boolean overwrite) throws EbbException {
    checkAncestorWritable();
    checkAvailable(/* forDirectory= */ false, overwrite);
    if (exists()) {
      check(Right.WRITE, depth());
      checkRemovable();
    }
  }

  /** Refuses unless a file or directory may take this path, in place of what is there. */
  void checkAvailable(boolean forDirectory, boolean overwrite) throws EbbException {
    if (!exists()) {
      return;
    }
    Inode existing = target();
    if (existing.isDirectory() && !forDirectory) {
      throw new EbbException(IS_A_DIRECTORY, "%s: Is a directory.", path);
    }
    if (!overwrite) {
      LeaseRow lease = view.get(Schema.LEASES, existing.id());
      String writer = lease == null ? "" : ", and is being written by " + OpenFile.holder(lease);
      throw new EbbException(ALREADY_EXISTS, "%s: File exists%s.", path, writer);
    }
    if (forDirectory && !existing.isDirectory()) {
      throw new EbbException(NOT_A_DIRECTORY, "%s: Not a directory.", path);
    }
    checkEmpty();
  }

  void checkEmpty() throws EbbException {
    if (target().hasChildren(view)) {
      throw new EbbException(NOT_EMPTY, "%s: Directory is not empty.", path);
    }
  }
}
