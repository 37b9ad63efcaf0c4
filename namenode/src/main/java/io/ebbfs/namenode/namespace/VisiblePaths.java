package io.ebbfs.namenode.namespace;

import io.ebbfs.namenode.editlog.EntryKey;
import io.ebbfs.namenode.editlog.View;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Predicate;

/** Inode numbers are easily guessed, so one must lead a user no further than paths would. */
final class VisiblePaths {
  private VisiblePaths() {}

  /**
   * As {@link Inode#pathOf}, but also empty if the user could not have come to the inode from the
   * root. A directory that can be traversed and not listed leads only to the user's own entries and
   * to the names that are {@code known}. An unpublished file shows only to its owner.
   */
  static Optional<String> of(View view, long id, User user, Predicate<String> known) {
    if (user.isSuperuser()) {
      return Inode.pathOf(view, id);
    }
    if (user.isSite()) {
      return Optional.empty();
    }

    Deque<String> names = new ArrayDeque<>();
    Inode inode = Inode.find(view, id);
    while (inode != null && inode.id() != Inode.ROOT_ID) {
      if (inode.key().parent() == Inode.NO_PARENT && !user.owns(inode)) {
        return Optional.empty();
      }
      EntryKey place = Inode.placeOf(view, inode.id(), inode.key());
      Inode parent = Inode.find(view, place.parent());
      Right needed = user.owns(inode) || known.test(place.name()) ? Right.TRAVERSE : Right.LIST;
      names.push(place.name());
      inode = parent != null && user.may(needed, parent) ? parent : null;
    }
    return inode == null ? Optional.empty() : Optional.of("/" + String.join("/", names));
  }
}
