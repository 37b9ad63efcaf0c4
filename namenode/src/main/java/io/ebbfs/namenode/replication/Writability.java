package io.ebbfs.namenode.replication;

import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.nodes.PoolPolicy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Tries out whether new blocks would find their pipelines with some nodes off. */
final class Writability {
  private final NodeTable nodes;
  private final int minReplication;

  Writability(NodeTable nodes, int minReplication) {
    this.nodes = nodes;
    this.minReplication = minReplication;
  }

  /** Why writes would be refused. The nodes that would take them become the inquiry's witnesses. */
  List<String> without(Inquiry inquiry) {
    int least = Math.min(minReplication, nodes.topology().defaultReplication());
    List<Datanode> rest =
        nodes.targets().stream()
            .filter(
                node -> !inquiry.nodes.contains(node) && node.capacity().getRemainingBytes() > 0)
            .toList();
    Set<String> reasons = new LinkedHashSet<>();
    check("A write", rest, least, inquiry).ifPresent(reasons::add);
    for (PoolPolicy policy : nodes.topology().policies().values()) {
      if (policy.strict() && inquiry.nodes.stream().anyMatch(policy::allows)) {
        String write =
            "A write under the strict policy for " + String.join(", ", policy.weights().keySet());
        check(write, rest.stream().filter(policy::allows).toList(), least, inquiry)
            .ifPresent(reasons::add);
      }
    }
    return List.copyOf(reasons);
  }

  private static Optional<String> check(
      String write, List<Datanode> takers, int least, Inquiry inquiry) {
    if (takers.size() < least) {
      return Optional.of(
          "%s needs %s in service with room, and would find %d; stop fewer nodes at once, or add some."
              .formatted(write, Units.count(least, "live datanode"), takers.size()));
    }
    inquiry.witnesses.addAll(takers.subList(0, least));
    return Optional.empty();
  }
}
