package io.ebbfs.namenode.decommission;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.proto.AdminState.NORMAL;
import static io.ebbfs.proto.AdminState.READ_ONLY;
import static java.util.stream.Collectors.toSet;

import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.namespace.Policies;
import io.ebbfs.namenode.nodes.Pool;
import io.ebbfs.namenode.nodes.PoolPolicy;
import io.ebbfs.namenode.nodes.Topology;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The cluster as it would be once some more nodes took no replicas. It costs O(nodes). */
public final class Remainder {
  private static final int MAX_POLICY_WARNINGS = 10;

  private final View view;
  private final Census census;
  private final ReplicationSettings replication;
  private final List<NodeRow> rows;
  private final Set<NodeId> withdrawn;
  private final Set<String> pendingPools;
  private final List<NodeRow> eligible;
  private final Topology topology;

  /** The rows are as they would be afterwards, but for those of the nodes that withdraw. */
  public Remainder(
      View view,
      Census census,
      ReplicationSettings replication,
      List<NodeRow> rows,
      List<NodeRow> withdrawing) {
    this.view = view;
    this.census = census;
    this.replication = replication;
    this.rows = rows;
    this.withdrawn = withdrawing.stream().map(NodeRows::idOf).collect(toSet());
    this.pendingPools = Sidelined.pendingPools(view);
    this.eligible = others().filter(this::isEligible).toList();
    Map<Integer, PoolPolicy> policies = new TreeMap<>();
    view.scan(
        Schema.POLICIES,
        (id, row) -> {
          policies.put(id, PoolPolicy.of(row.getPolicy()));
          return true;
        });
    this.topology =
        Topology.of(
            eligible.stream().map(NodeRow::getAddress).toList(), policies, replication.byDefault());
  }

  /** The nodes that would take copies. */
  public List<NodeRow> eligible() {
    return eligible;
  }

  public Topology topology() {
    return topology;
  }

  Census census() {
    return census;
  }

  List<NodeRow> rows() {
    return rows;
  }

  private Stream<NodeRow> others() {
    return rows.stream().filter(row -> !withdrawn.contains(idOf(row)));
  }

  /** Whether the node takes copies now. */
  boolean isEligible(NodeRow row) {
    return row.getAdminState() == NORMAL && isPresent(row) && !pendingPools.contains(poolOf(row));
  }

  private boolean isPresent(NodeRow row) {
    return !row.getShutOut()
        && !row.getReplaced()
        && census.of(idOf(row)).liveness() != Liveness.DEAD;
  }

  /** The pools to which a policy confines its blocks; none if they may go anywhere. */
  Set<String> strictPools(int policy) {
    PoolPolicy pools = topology.policy(policy);
    return pools != null && pools.strict() ? pools.weights().keySet() : Set.of();
  }

  static boolean isWithin(NodeRow row, Set<String> strictPools) {
    return strictPools.isEmpty() || strictPools.contains(poolOf(row));
  }

  private static String poolOf(NodeRow row) {
    return Pool.nameOf(row.getAddress());
  }

  List<NodeRow> takers(Set<String> strictPools) {
    return eligible.stream().filter(row -> isWithin(row, strictPools)).toList();
  }

  /**
   * The nodes on which every block with these terms could end up. Totals cannot say which blocks a
   * node that takes no copies has, unless it has them all.
   */
  int keepers(Terms terms) {
    Set<String> pools = strictPools(terms.policy());
    Total all = census.blocks().get(terms);
    return (int)
        others()
            .filter(row -> row.getAdminState() == NORMAL || row.getAdminState() == READ_ONLY)
            .filter(row -> isPresent(row) && isWithin(row, pools))
            .filter(
                row ->
                    isEligible(row)
                        || (all != null && all.equals(census.of(idOf(row)).held().get(terms))))
            .count();
  }

  Sidelined sidelined(Set<String> strictPools) {
    return Sidelined.among(
        others().filter(row -> isWithin(row, strictPools)).toList(), pendingPools);
  }

  /** Whether the cluster would go from several racks to one. */
  boolean leavesOneRack() {
    Stream<String> racksNow =
        rows.stream().filter(this::isEligible).map(row -> row.getAddress().getRack());
    return topology.racks() == 1 && racksNow.distinct().count() > 1;
  }

  /** Whether a policy is strict, and too few nodes of its pools would remain for a write. */
  public boolean refusesWrites(int policy) {
    Set<String> pools = strictPools(policy);
    return !pools.isEmpty() && takers(pools).size() < replication.nodesForAWrite();
  }

  /** A sentence for each kind of write that the withdrawal would leave with too few nodes. */
  public List<String> writeWarnings() {
    Set<String> touched =
        rows.stream()
            .filter(row -> withdrawn.contains(idOf(row)) && isEligible(row))
            .map(Remainder::poolOf)
            .collect(toSet());
    List<String> warnings = new ArrayList<>();
    if (!touched.isEmpty() && eligible.size() < replication.nodesForAWrite()) {
      warnings.add(
          "New writes will fail, as they need %s and %d will take replicas. %s."
              .formatted(
                  count(replication.nodesForAWrite(), "datanode"),
                  eligible.size(),
                  sidelined(Set.of()).remedyOr("add datanodes")));
    }
    topology.policies().keySet().stream()
        .filter(policy -> !Collections.disjoint(strictPools(policy), touched))
        .filter(this::refusesWrites)
        .flatMap(policy -> directoryOf(policy).stream())
        .limit(MAX_POLICY_WARNINGS)
        .map(
            strict ->
                "Writes under %s will be refused, as too few datanodes will remain in the pools of its strict policy. To make it weighted, run: %s"
                    .formatted(strict.path(), RelaxCommand.of(strict)))
        .forEach(warnings::add);
    return warnings;
  }

  /** Empty if the directory has been deleted. */
  Optional<Policies.Placed> directoryOf(int policy) {
    return Policies.withId(view, policy);
  }
}
