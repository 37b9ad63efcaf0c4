package io.ebbfs.namenode.status;

import static io.ebbfs.namenode.editlog.Answers.await;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.admission.AppliedHosts;
import io.ebbfs.namenode.admission.HostsDrift;
import io.ebbfs.namenode.decommission.DecommissionManager;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Fact;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.hosts.HostIdentity;
import io.ebbfs.namenode.hosts.NodeTargets;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.DrainsResponse;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The cluster's report and its drains. Neither looks up a name or walks the blocks. */
public final class ClusterStatus {
  private final RowStore store;
  private final MonitorInbox monitor;
  private final DecommissionManager decommission;
  private final HostsDrift drift;
  private final BooleanSupplier noGarbage;

  public ClusterStatus(
      RowStore store,
      MonitorInbox monitor,
      DecommissionManager decommission,
      HostsDrift drift,
      BooleanSupplier noGarbage) {
    this.store = store;
    this.monitor = monitor;
    this.decommission = decommission;
    this.drift = drift;
    this.noGarbage = noGarbage;
  }

  public ClusterReport report() throws EbbException {
    // Asked first: by the time that garbage is gone, the monitor has been told of its blocks.
    boolean reclaimed = noGarbage.getAsBoolean();
    ClusterReport seen =
        await(monitor.ask(core -> core.inspector().report(System.currentTimeMillis())));
    Map<String, DatanodeReport> byId =
        Maps.uniqueIndex(seen.getDatanodesList(), node -> node.getAddress().getId());
    try (Snapshot rows = store.snapshot()) {
      ClusterReport.Builder report =
          seen.toBuilder()
              .setClusterId(requireNonNull(rows.get(Schema.FACTS, Fact.CLUSTER_ID)))
              .setSettled(reclaimed && seen.getSettled())
              .addAllWarnings(drift.warnings(rows))
              .clearDatanodes();
      for (NodeRow row : NodeRows.all(rows)) {
        DatanodeReport node = byId.get(row.getAddress().getId());
        if (node != null) {
          report.addDatanodes(node);
        }
      }
      return report.build();
    }
  }

  public DrainsResponse drains(List<String> targets) throws EbbException {
    DrainsResponse.Builder response = DrainsResponse.newBuilder();
    List<NodeRow> nodes;
    try (Snapshot rows = store.snapshot()) {
      nodes = targets.isEmpty() ? NodeRows.all(rows) : select(targets, NodeRows.all(rows));
      response.addAllWarnings(drift.warnings(rows));
    }
    if (!targets.isEmpty()) {
      nodes.stream()
          .filter(row -> !row.hasDrain())
          .map(NodeRows::nameOf)
          .forEach(response::addNotDraining);
    }
    return response
        .addAllDrains(decommission.statusOf(nodes.stream().filter(NodeRow::hasDrain).toList()))
        .build();
  }

  /** A name means the newest node that has it, and any before it whose drain is not over. */
  private static List<NodeRow> select(List<String> targets, List<NodeRow> all) throws EbbException {
    Set<String> taken =
        all.stream().filter(row -> !row.getReplaced()).map(NodeRows::nameOf).collect(toSet());
    List<NodeRow> named =
        all.stream()
            .filter(
                row ->
                    !row.getReplaced()
                        || row.getAdminState() == AdminState.DECOMMISSION_INPROGRESS
                        || !taken.contains(NodeRows.nameOf(row)))
            .toList();
    Set<HostIdentity> chosen =
        Set.copyOf(
            NodeTargets.select(targets, named.stream().map(AppliedHosts::identityOf).toList()));
    return named.stream().filter(row -> chosen.contains(AppliedHosts.identityOf(row))).toList();
  }
}
