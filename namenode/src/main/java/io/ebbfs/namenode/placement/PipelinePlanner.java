package io.ebbfs.namenode.placement;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.common.text.Units.size;
import static java.util.stream.Collectors.joining;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.nodes.PoolPolicy;
import io.ebbfs.namenode.nodes.Topology;
import io.ebbfs.namenode.placement.Placement.Chosen;
import io.ebbfs.proto.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** Chooses the nodes that a new block is written to. For one thread at a time. */
public final class PipelinePlanner {
  private static final Duration WHILE_STALE = Duration.ofSeconds(5);
  private static final Duration UNTIL_AN_OPERATOR_ACTS = Duration.ofMinutes(1);

  private final NodeTable nodes;
  private final PlacementPolicy policy;
  private final int minReplication;

  public PipelinePlanner(NodeTable nodes, RandomGenerator random, int minReplication) {
    this.nodes = nodes;
    this.policy = new PlacementPolicy(nodes, random);
    this.minReplication = minReplication;
  }

  /** As many nodes as the replication if it can, and never fewer than the minimum. */
  public List<Datanode> plan(BlockId block, Terms terms, long bytes, Predicate<Datanode> allowed)
      throws EbbException {
    Topology topology = nodes.topology();
    int replication = terms.replication();
    Spread required = new Spread(replication, terms.required(topology).racks());
    List<Datanode> members = new ArrayList<>();
    Request request =
        new Request(block, terms, bytes, required, members, allowed, disk -> true, Request.FULL);
    while (members.size() < replication && policy.place(request) instanceof Chosen chosen) {
      members.add(chosen.disk().node());
    }
    int least = Math.min(minReplication, replication);
    if (members.size() >= least) {
      return members;
    }
    PoolPolicy pools = topology.policy(terms.policy());
    if (pools != null && pools.strict()) {
      throw strictRefusal(pools, least, members.size(), bytes);
    }
    long usable = nodes.targets().stream().filter(allowed).count();
    if (usable < least) {
      throw tooFewNodes(least, usable);
    }
    throw new EbbException(
        ErrorCode.NO_SPACE,
        "A write needs %s with room for a block of %s and found %d; delete files or add space.",
        count(least, "datanode"),
        size(bytes),
        members.size());
  }

  public static EbbException tooFewNodes(int needed, long found) {
    return new EbbException(
        ErrorCode.NOT_ENOUGH_NODES,
        "A write needs %s in service and found %d; start more, or see 'ebb dfsadmin -report'.",
        count(needed, "live datanode"),
        found);
  }

  private EbbException strictRefusal(PoolPolicy pools, int least, int found, long bytes) {
    boolean anyStale =
        nodes.stale().stream().anyMatch(node -> nodes.isEligible(node) && pools.allows(node));
    return new EbbException(
            ErrorCode.STRICT_POLICY,
            "Its strict policy allows only %s, where a write needs %s with room for a block of %s"
                + " and found %d; add datanodes or space there, or set the policy without"
                + " --strict.",
            pools.weights().keySet().stream().map(name -> "pool " + name).collect(joining(" and ")),
            count(least, "live datanode"),
            size(bytes),
            found)
        .retryIn(anyStale ? WHILE_STALE : UNTIL_AN_OPERATOR_ACTS);
  }
}
