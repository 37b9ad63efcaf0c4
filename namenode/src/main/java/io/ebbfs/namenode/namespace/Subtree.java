package io.ebbfs.namenode.namespace;

import io.ebbfs.namenode.editlog.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Lists a tree that is small enough for one edit. */
final class Subtree {
  /**
   * @param path from the top of the tree, for which it is empty
   */
  record Entry(Inode inode, String path) {
    BucketPath below(BucketPath top) {
      return top.with(top.path() + path);
    }
  }

  private Subtree() {}

  /** Each directory before what it holds. Empty if there are more than so many below the top. */
  static Optional<List<Entry>> of(View view, Inode top, int most) {
    List<Entry> entries = new ArrayList<>(List.of(new Entry(top, "")));
    for (int next = 0; next < entries.size(); next++) {
      Entry parent = entries.get(next);
      if (parent.inode().row().getLevelsBelow() > 0) {
        for (Inode child :
            Inode.childrenAfter(view, parent.inode().id(), "", most + 2 - entries.size())) {
          entries.add(new Entry(child, parent.path() + "/" + child.key().name()));
        }
      }
      if (entries.size() > most + 1) {
        return Optional.empty();
      }
    }
    return Optional.of(entries);
  }
}
