package io.ebbfs.namenode.placement;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.common.text.Units.size;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.placement.Placement.Chosen;
import io.ebbfs.namenode.placement.PlacementPolicy.Request;
import io.ebbfs.proto.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** Chooses the nodes that a new block is written to. For one thread at a time. */
public final class PipelinePlanner {
  private final NodeTable nodes;
  private final PlacementPolicy policy;
  private final int minReplication;

  public PipelinePlanner(NodeTable nodes, RandomGenerator random, int minReplication) {
    this.nodes = nodes;
    this.policy = new PlacementPolicy(nodes, random);
    this.minReplication = minReplication;
  }

  /** As many nodes as the replication if it can, and never fewer than the minimum. */
  public List<Datanode> plan(int replication, long bytes, Predicate<Datanode> allowed)
      throws EbbException {
    Spread required = new Spread(replication, nodes.topology().requiredRacks(replication));
    List<Datanode> members = new ArrayList<>();
    while (members.size() < replication
        && policy.place(new Request(bytes, required, members, allowed, false))
            instanceof Chosen chosen) {
      members.add(chosen.disk().node());
    }
    int least = Math.min(minReplication, replication);
    if (members.size() >= least) {
      return members;
    }
    long usable = nodes.targets().stream().filter(allowed).count();
    if (usable < least) {
      throw new EbbException(
          ErrorCode.NOT_ENOUGH_NODES,
          "A write needs %s in service and found %d; start more, or see 'ebb dfsadmin -report'.",
          count(least, "live datanode"),
          usable);
    }
    throw new EbbException(
        ErrorCode.NO_SPACE,
        "A write needs %s with room for a block of %s and found %d; delete files or add space.",
        count(least, "datanode"),
        size(bytes),
        members.size());
  }
}
