package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.nodes.Datanode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The nodes that a verdict relies on. It stands once they have answered a challenge made for it.
 */
final class Witnesses {
  private final Set<Datanode> nodes = new LinkedHashSet<>();
  private long challenge;

  /** Those that were silent when all were last looked at, less some that have answered since. */
  private final Deque<Datanode> awaited = new ArrayDeque<>();

  void addAll(Collection<Datanode> reliedOn) {
    nodes.addAll(reliedOn);
  }

  /** The answers so far are older than the verdict will be. */
  void forgetAnswers() {
    challenge = 0;
    awaited.clear();
  }

  /**
   * Challenges those that have not been, and returns those that have not answered. One that is not
   * live is no longer relied on: its blocks were judged again.
   */
  List<Datanode> silent(Sessions sessions, Predicate<Datanode> stillReliedOn) {
    if (challenge == 0) {
      challenge = sessions.newChallenge();
    }
    List<Datanode> silent = new ArrayList<>();
    for (Datanode node : nodes) {
      if (isSilent(node, sessions, stillReliedOn)) {
        silent.add(node);
      }
    }
    return silent;
  }

  /** Whether none is {@link #silent}. It looks at them all only once that may be so. */
  boolean haveAnswered(Sessions sessions, Predicate<Datanode> stillReliedOn) {
    while (!awaited.isEmpty() && !isSilent(awaited.element(), sessions, stillReliedOn)) {
      awaited.remove();
    }
    if (awaited.isEmpty()) {
      awaited.addAll(silent(sessions, stillReliedOn));
    }
    return awaited.isEmpty();
  }

  private boolean isSilent(Datanode node, Sessions sessions, Predicate<Datanode> stillReliedOn) {
    return node.isLive() && stillReliedOn.test(node) && !sessions.witness(node, challenge);
  }
}
