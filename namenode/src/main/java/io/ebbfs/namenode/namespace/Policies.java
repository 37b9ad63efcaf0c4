package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static java.util.stream.Collectors.joining;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.DirectoryPolicy;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.rows.PolicyRow;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Directories' policies. A file is stamped with the id of the nearest one above it when it is
 * created, and again when one is set or unset there. An id with no row is no policy, and no id is
 * used twice.
 */
public final class Policies {
  public static final int MOST = 1000;
  static final int NONE = 0;

  /** A policy, and the directory that it is set on. */
  public record Placed(int id, String path, Policy policy) {
    public DirectoryPolicy holding(long blocks, long bytes) {
      return DirectoryPolicy.newBuilder()
          .setPath(path)
          .setPolicy(policy)
          .setBlocks(blocks)
          .setBytes(bytes)
          .build();
    }
  }

  private Policies() {}

  /** As {@code --pools} takes them. */
  public static String poolsOf(Policy policy) {
    return policy.getSharesList().stream()
        .map(share -> share.getPool() + "=" + share.getWeight())
        .collect(joining(","));
  }

  /** Ordered by path. */
  public static List<Placed> all(View view) {
    return view.page(Schema.POLICIES, null, null, MOST).stream()
        .flatMap(row -> withId(view, row.getKey()).stream())
        .sorted(Comparator.comparing(Placed::path))
        .toList();
  }

  /** Empty if it was unset, or its directory was deleted. */
  public static Optional<Placed> withId(View view, int id) {
    PolicyRow row = view.get(Schema.POLICIES, id);
    return row == null
        ? Optional.empty()
        : Inode.pathOf(view, row.getDirectory()).map(path -> new Placed(id, path, row.getPolicy()));
  }

  /** That of a file's stamp, or the one that a directory gives to new files. */
  public static Optional<Placed> governing(View view, EbbPath path) throws EbbException {
    Trail trail = new Trail(view, path, User.SYSTEM);
    Inode inode = trail.target();
    if (inode.isDirectory()) {
      return withId(view, nearest(trail, trail.depth()));
    }
    int stamped = view.require(Schema.CONTENTS, inode.row().getContent()).getPolicy();
    return withId(view, Restamps.onItsWay(view, trail).orElse(stamped));
  }

  /** A directory that has a policy keeps its id, so the files that bear it follow at once. */
  public static void set(Transaction tx, EbbPath path, Policy policy) throws EbbException {
    Inode directory = directory(new Trail(tx, path, User.SYSTEM));
    int id = directory.row().getPolicy();
    if (id == NONE) {
      if (tx.page(Schema.POLICIES, null, null, MOST).size() == MOST) {
        throw new EbbException(
            REFUSED,
            "%s: A cluster has at most %,d policies; unset one, or set one on a common parent.",
            path,
            MOST);
      }
      id = Math.toIntExact(tx.next(Counter.LAST_POLICY_ID));
    }
    tx.put(
        Schema.POLICIES,
        id,
        PolicyRow.newBuilder().setDirectory(directory.id()).setPolicy(policy).build());
    tx.voidEarlierProofs();
    Restamps.begin(tx, directory, id, id);
  }

  /** Returns whether the directory had a policy of its own. If not, nothing changes. */
  public static boolean unset(Transaction tx, EbbPath path) throws EbbException {
    Trail trail = new Trail(tx, path, User.SYSTEM);
    Inode directory = directory(trail);
    if (directory.row().getPolicy() == NONE) {
      return false;
    }
    drop(tx, directory);
    Restamps.begin(tx, directory, NONE, nearest(trail, trail.depth() - 1));
    return true;
  }

  /** Deletes the row of an inode's policy, if it has one. */
  static void drop(Transaction tx, Inode inode) {
    if (inode.row().getPolicy() != NONE) {
      tx.delete(Schema.POLICIES, inode.row().getPolicy());
      tx.voidEarlierProofs();
    }
  }

  /** The id for a new file at the end of a trail. */
  static int forNewFile(Trail trail) {
    return nearest(trail, Math.min(trail.reached(), trail.depth() - 1));
  }

  private static int nearest(Trail trail, int depth) {
    for (int at = depth; at >= 0; at--) {
      int id = trail.at(at).row().getPolicy();
      if (id != NONE) {
        return id;
      }
    }
    return NONE;
  }

  private static Inode directory(Trail trail) throws EbbException {
    Inode inode = trail.target();
    if (!inode.isDirectory()) {
      throw new EbbException(
          NOT_A_DIRECTORY,
          "%s: Is a file; policies are set on directories, such as %s.",
          trail.path(),
          trail.path().parent());
    }
    return inode;
  }
}
