package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.security.Principal;
import io.ebbfs.proto.Access;
import io.ebbfs.proto.rows.InodeRow;
import java.util.List;
import java.util.function.Supplier;

/**
 * For whom an operation runs, and what modes allow them. A check reads no row, and asks for the
 * path only to word a refusal.
 *
 * @param isSite another cluster, which writes replicas and sees no name
 */
public record User(String name, List<String> groups, boolean isSuperuser, boolean isSite) {
  /** For the namenode's own work, and for calls that only an operator can make. */
  public static final User SYSTEM = new User("ebb", List.of(), true);

  private static final int STICKY = 01000;

  public User(String name, List<String> groups, boolean isSuperuser) {
    this(name, groups, isSuperuser, /* isSite= */ false);
  }

  public static User of(Principal principal) {
    return new User(
        principal.user(),
        principal.groups(),
        principal.isAdmin(),
        principal.role() == Access.Role.MIRROR);
  }

  boolean owns(Inode inode) {
    return isSuperuser || inode.row().getOwner().equals(name);
  }

  /** One digit decides: an owner gains nothing from the group's, nor a member from the others'. */
  boolean may(Right right, Inode inode) {
    if (isSuperuser) {
      return true;
    }
    InodeRow row = inode.row();
    int shift = owns(inode) ? 6 : groups.contains(row.getGroup()) ? 3 : 0;
    return ((row.getMode() >> shift) & right.bits) == right.bits;
  }

  void check(Right right, Inode inode, Supplier<String> path) throws EbbException {
    if (!may(right, inode)) {
      throw denied("needs " + right.words + " access to", inode, path.get());
    }
  }

  /** For taking an entry out of a directory that the user may write to. */
  void checkSticky(Inode directory, Inode entry, Supplier<String> path) throws EbbException {
    if ((directory.row().getMode() & STICKY) != 0 && !owns(directory) && !owns(entry)) {
      throw denied("must be an owner to remove, from a sticky directory,", entry, path.get());
    }
  }

  void checkChmod(Inode inode, String path) throws EbbException {
    if (!owns(inode)) {
      throw denied("must be the owner to change the mode of", inode, path);
    }
  }

  void checkChown(Inode inode, String path, String owner) throws EbbException {
    if (!isSuperuser && !(owns(inode) && owner.equals(name))) {
      throw denied("must be an admin to change the owner of", inode, path);
    }
  }

  void checkChgrp(Inode inode, String path, String group) throws EbbException {
    if (!owns(inode)) {
      throw denied("must be the owner to change the group of", inode, path);
    }
    if (!isSuperuser && !groups.contains(group)) {
      throw denied("must be a member of " + group + " to make it the group of", inode, path);
    }
  }

  private EbbException denied(String lack, Inode inode, String path) {
    InodeRow row = inode.row();
    return new EbbException(
        PERMISSION_DENIED,
        "Permission denied: %s %s %s (owner %s, group %s, mode %03o).",
        name,
        lack,
        path,
        row.getOwner(),
        row.getGroup(),
        row.getMode());
  }
}
