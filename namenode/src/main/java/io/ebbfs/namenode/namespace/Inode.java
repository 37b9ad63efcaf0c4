package io.ebbfs.namenode.namespace;

import io.ebbfs.namenode.editlog.EntryKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A file or directory, and the entry that holds it. */
record Inode(EntryKey key, InodeRow row) {
  /** The parent of the root and of unpublished files. */
  static final long NO_PARENT = 0;

  static final long ROOT_ID = 1;
  static final EntryKey ROOT_KEY = new EntryKey(NO_PARENT, "");
  static final int DIRECTORY_MODE = 0755;
  static final int FILE_MODE = 0644;

  static Inode at(View view, EntryKey key) {
    return new Inode(key, view.require(Schema.ENTRIES, key));
  }

  static Inode withId(View view, long id) {
    return at(view, view.require(Schema.INODES, id));
  }

  static @Nullable Inode find(View view, long id) {
    EntryKey key = view.get(Schema.INODES, id);
    return key == null ? null : at(view, key);
  }

  static Inode unpublished(InodeRow row) {
    return new Inode(new EntryKey(NO_PARENT, Long.toString(row.getId())), row);
  }

  /** The first entries of a directory whose names come after {@code name}. */
  static List<Inode> childrenAfter(View view, long directory, String name, int limit) {
    EntryKey from = new EntryKey(directory, name + '\0');
    return view.page(Schema.ENTRIES, from, new EntryKey(directory + 1, ""), limit).stream()
        .map(entry -> new Inode(entry.getKey(), entry.getValue()))
        .toList();
  }

  /** The future path of an unpublished file. Empty if the inode or an ancestor was deleted. */
  static Optional<String> pathOf(View view, long id) {
    Deque<String> names = new ArrayDeque<>();
    for (long next = id; next != ROOT_ID; ) {
      EntryKey key = view.get(Schema.INODES, next);
      if (key == null) {
        return Optional.empty();
      }
      EntryKey place = placeOf(view, next, key);
      names.push(place.name());
      next = place.parent();
    }
    return Optional.of("/" + String.join("/", names));
  }

  /** The entry that an inode other than the root has, or will have once it is published. */
  static EntryKey placeOf(View view, long id, EntryKey key) {
    if (key.parent() != NO_PARENT) {
      return key;
    }
    LeaseRow.Target target = view.require(Schema.LEASES, id).getTarget();
    return new EntryKey(target.getDirectory(), target.getName());
  }

  long id() {
    return row.getId();
  }

  boolean isDirectory() {
    return row.getContent() == 0;
  }

  boolean hasChildren(View view) {
    return row.getLevelsBelow() > 0 && !childrenAfter(view, id(), "", 1).isEmpty();
  }

  String pathIn(String directory) {
    return directory.equals("/") ? "/" + key.name() : directory + "/" + key.name();
  }

  FileStatus status(String path) {
    return FileStatus.newBuilder()
        .setPath(path)
        .setInode(id())
        .setDirectory(isDirectory())
        .setLength(row.getLength())
        .setReplication(row.getReplication())
        .setBlockSize(row.getBlockSize())
        .setModifiedMillis(row.getModifiedMillis())
        .setOwner(row.getOwner())
        .setGroup(row.getGroup())
        .setMode(row.getMode())
        .setOpen(row.getOpen())
        .setGeneration(row.getGeneration())
        .setTruncations(row.getTruncations())
        .setTruncatedTo(row.getTruncatedTo())
        .build();
  }

  static long newId(Transaction tx) {
    tx.next(Counter.INODES);
    return tx.next(Counter.LAST_INODE_ID);
  }

  /** Begins the row of a new child, which takes this directory's group. */
  InodeRow.Builder newChild(Transaction tx, User owner, int mode) {
    return InodeRow.newBuilder()
        .setId(newId(tx))
        .setModifiedMillis(tx.nowMillis())
        .setOwner(owner.name())
        .setGroup(row.getGroup())
        .setMode(mode);
  }

  void insert(Transaction tx) {
    tx.put(Schema.ENTRIES, key, row);
    tx.put(Schema.INODES, id(), key);
  }

  Inode update(Transaction tx, InodeRow.Builder changed) {
    Inode updated = new Inode(key, changed.build());
    tx.put(Schema.ENTRIES, key, updated.row);
    return updated;
  }
}
