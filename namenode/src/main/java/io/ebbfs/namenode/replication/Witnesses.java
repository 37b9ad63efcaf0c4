package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.nodes.Datanode;
import java.util.ArrayList;
import java.util.Collection;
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

  void addAll(Collection<Datanode> reliedOn) {
    nodes.addAll(reliedOn);
  }

  /** The answers so far are older than the verdict will be. */
  void forgetAnswers() {
    challenge = 0;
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
      if (node.isLive() && stillReliedOn.test(node) && !sessions.witness(node, challenge)) {
        silent.add(node);
      }
    }
    return silent;
  }
}
