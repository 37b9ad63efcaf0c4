package io.ebbfs.testcluster.chaos;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A call on one of a few directories that all clients share, and what it answered. A directory's
 * mode tells it from others that have had its name.
 *
 * @param answer a mode for {@code STAT}, else {@link #DONE}; or {@link #REFUSED}
 */
record NameOperation(
    Kind kind, int name, int argument, int answer, long beganNanos, long endedNanos) {
  static final int NAMES = 3;
  static final int DONE = 0;
  static final int REFUSED = -1;

  /** In a state, which has the mode of each name. */
  static final int ABSENT = -1;

  /** The argument is a mode, or for a rename the other name. */
  enum Kind {
    MKDIR,
    CHMOD,
    RENAME,
    DELETE,
    STAT
  }

  /** The state that follows, if this answer can be given in that state. */
  Optional<List<Integer>> applyTo(List<Integer> state) {
    boolean exists = state.get(name) != ABSENT;
    boolean succeeds =
        switch (kind) {
          case MKDIR -> !exists;
          case RENAME -> exists && state.get(argument) == ABSENT;
          case CHMOD, DELETE, STAT -> exists;
        };
    if (answer != (!succeeds ? REFUSED : kind == Kind.STAT ? state.get(name) : DONE)) {
      return Optional.empty();
    }

    List<Integer> next = new ArrayList<>(state);
    if (succeeds) {
      switch (kind) {
        case MKDIR, CHMOD -> next.set(name, argument);
        case RENAME -> next.set(argument, next.set(name, ABSENT));
        case DELETE -> next.set(name, ABSENT);
        case STAT -> {}
      }
    }
    return Optional.of(next);
  }
}
