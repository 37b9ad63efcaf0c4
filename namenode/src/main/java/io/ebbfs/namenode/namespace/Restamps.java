package io.ebbfs.namenode.namespace;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.EntryKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.rows.GarbageRow;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.RestampRow;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Hands a change of policy down a tree in slices, with the result that it would have had in one
 * edit.
 *
 * <p>A row in the restamps table says that an inode still owes a stamp to its children or blocks.
 * Changes are numbered, and an inode that was created, renamed or given a policy after a change is
 * passed over by it. So that a rename escapes nothing, it first takes what was on its way.
 *
 * <p>However large the tree, all of this is one entry in the queue of {@link Garbage}. The rows are
 * linked, as a scan for the next would wade through the tombstones of all that are done.
 */
final class Restamps {
  /** A file of so few blocks is stamped with its directory's slice. */
  private static final int FEW_BLOCKS = 2;

  private Restamps() {}

  /** Records a directory's own policy, and starts to hand {@code stamp} down from it. */
  static void begin(Transaction tx, Inode directory, int own, int stamp) {
    long change = tx.next(Counter.POLICY_CHANGES);
    directory.update(tx, directory.row().toBuilder().setPolicy(own).setPolicyChanges(change));
    owe(tx, directory.id(), RestampRow.newBuilder().setPolicy(stamp).setChange(change));
  }

  /** Returns the row that the end of the trail must have in its new place. */
  static InodeRow beforeRename(Transaction tx, Trail source) throws EbbException {
    Inode moved = source.target();
    RestampRow stamp = heading(tx, source);
    if (stamp != null) {
      give(tx, moved, stamp);
    }
    return moved.row().toBuilder().setPolicyChanges(tx.get(Counter.POLICY_CHANGES)).build();
  }

  /** The policy that has yet to reach the end of a trail, if any. */
  static Optional<Integer> onItsWay(View view, Trail trail) {
    return Optional.ofNullable(heading(view, trail)).map(RestampRow::getPolicy);
  }

  /** Of two stamps that both get through, the one from higher up is the later. */
  private static @Nullable RestampRow heading(View view, Trail trail) {
    if (view.get(Counter.RESTAMPING) == 0) {
      return null;
    }
    RestampRow stamp = null;
    for (int depth = 0; depth < trail.depth(); depth++) {
      if (stamp == null) {
        stamp = view.get(Schema.RESTAMPS, trail.at(depth).id());
      }
      if (stamp != null && !takes(trail.at(depth + 1), stamp)) {
        stamp = null;
      }
    }
    return stamp;
  }

  private static boolean takes(Inode child, RestampRow stamp) {
    return child.row().getPolicy() == Policies.NONE
        && child.row().getPolicyChanges() < stamp.getChange();
  }

  private static void give(Transaction tx, Inode child, RestampRow stamp) {
    if (!child.isDirectory()) {
      stampFile(tx, child, stamp.getPolicy());
    } else if (child.row().getLevelsBelow() > 0) {
      owe(tx, child.id(), stamp.toBuilder().clearAfterName());
    }
  }

  static void stampFile(Transaction tx, Inode file, int policy) {
    if (Contents.setPolicy(tx, file, policy)) {
      RestampRow.Builder rest = RestampRow.newBuilder();
      if (stampBlocks(tx, file, rest, FEW_BLOCKS + 1) <= FEW_BLOCKS) {
        return;
      }
      long content = file.row().getContent();
      if (tx.require(Schema.CONTENTS, content).getReferences() == 1) {
        owe(tx, file.id(), rest);
      } else {
        // Its versions outlast the inode.
        Garbage.enqueue(
            tx,
            GarbageRow.newBuilder()
                .setRestampedContent(content)
                .setAfterOffset(rest.getAfterOffset()));
      }
    }
  }

  /** It takes the place of what the inode owed before, which is older. */
  private static void owe(Transaction tx, long inode, RestampRow.Builder stamp) {
    RestampRow older = tx.get(Schema.RESTAMPS, inode);
    if (older == null) {
      stamp.setNext(tx.get(Counter.NEXT_RESTAMP));
      tx.put(Schema.COUNTERS, Counter.NEXT_RESTAMP, inode);
    } else {
      stamp.setNext(older.getNext());
    }
    tx.put(Schema.RESTAMPS, inode, stamp.build());
    if (tx.get(Counter.RESTAMPING) == 0) {
      tx.put(Schema.COUNTERS, Counter.RESTAMPING, 1L);
      Garbage.enqueue(tx, GarbageRow.newBuilder().setRestamps(Empty.getDefaultInstance()));
    }
  }

  /** Returns how many items it did. Fewer than the limit means that none is left. */
  static int advance(Transaction tx, int limit) {
    int done = 0;
    while (done < limit) {
      long inode = tx.get(Counter.NEXT_RESTAMP);
      if (inode == 0) {
        tx.put(Schema.COUNTERS, Counter.RESTAMPING, 0L);
        break;
      }
      done += Math.max(1, pay(tx, inode, limit - done));
    }
    return done;
  }

  private static int pay(Transaction tx, long id, int limit) {
    RestampRow.Builder rest = tx.require(Schema.RESTAMPS, id).toBuilder();
    tx.delete(Schema.RESTAMPS, id);
    tx.put(Schema.COUNTERS, Counter.NEXT_RESTAMP, rest.getNext());
    EntryKey key = tx.get(Schema.INODES, id);
    if (key == null) {
      return 0;
    }
    Inode inode = Inode.at(tx, key);
    int done =
        inode.isDirectory()
            ? stampChildren(tx, inode, rest, limit)
            : stampBlocks(tx, inode, rest, limit);
    if (done == limit) {
      owe(tx, id, rest);
    }
    return done;
  }

  private static int stampChildren(
      Transaction tx, Inode directory, RestampRow.Builder rest, int limit) {
    RestampRow stamp = rest.build();
    List<Inode> children = Inode.childrenAfter(tx, directory.id(), rest.getAfterName(), limit);
    for (Inode child : children) {
      if (takes(child, stamp)) {
        give(tx, child, stamp);
      }
      rest.setAfterName(child.key().name());
    }
    return children.size();
  }

  private static int stampBlocks(Transaction tx, Inode file, RestampRow.Builder rest, int limit) {
    return Contents.restamp(
        tx, file.row().getContent(), rest.getAfterOffset(), limit, rest::setAfterOffset);
  }
}
