package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_EMPTY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.EntryKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import java.util.ArrayList;
import java.util.List;

/** The inodes along a path, as far as they existed when it was followed. */
final class Trail {
  private final View view;
  private final EbbPath path;

  /** One for each name. The root is left out, as few operations need its row. */
  private final List<Inode> found = new ArrayList<>();

  Trail(View view, EbbPath path) throws EbbException {
    this.view = view;
    this.path = path;
    long parent = Inode.ROOT_ID;
    for (String name : path.names()) {
      EntryKey key = new EntryKey(parent, name);
      InodeRow row = view.get(Schema.ENTRIES, key);
      if (row == null) {
        return;
      }
      Inode inode = new Inode(key, row);
      found.add(inode);
      if (!inode.isDirectory() && found.size() < depth()) {
        throw new EbbException(
            NOT_A_DIRECTORY,
            "%s: Not a directory (/%s is a file).",
            path,
            String.join("/", path.names().subList(0, found.size())));
      }
      parent = inode.id();
    }
  }

  static EbbException notFound(EbbPath path) {
    return new EbbException(NOT_FOUND, "%s: No such file or directory.", path);
  }

  EbbPath path() {
    return path;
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
    return depth == 0 ? Inode.at(view, Inode.ROOT_KEY) : found.get(depth - 1);
  }

  String nameAt(int depth) {
    return path.names().get(depth - 1);
  }

  Inode parent() {
    return at(depth() - 1);
  }

  Inode target() throws EbbException {
    if (!exists()) {
      throw notFound(path);
    }
    return at(depth());
  }

  Inode file() throws EbbException {
    Inode target = target();
    if (target.isDirectory()) {
      throw new EbbException(IS_A_DIRECTORY, "%s: Is a directory.", path);
    }
    return target;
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
