package io.ebbfs.namenode.status;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.admission.HostsDrift;
import io.ebbfs.namenode.decommission.DrainWatches;
import io.ebbfs.namenode.decommission.PastDrains;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Schema.Fact;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.hosts.Selection;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.DrainHistory;
import io.ebbfs.proto.DrainsResponse;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The cluster's report and its drains. Neither looks up a name or walks the blocks. */
public final class ClusterStatus {
  private final RowStore store;
  private final MonitorInbox monitor;
  private final DrainWatches watches;
  private final HostsDrift drift;
  private final BooleanSupplier noGarbage;

  public ClusterStatus(
      RowStore store,
      MonitorInbox monitor,
      DrainWatches watches,
      HostsDrift drift,
      BooleanSupplier noGarbage) {
    this.store = store;
    this.monitor = monitor;
    this.watches = watches;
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
      for (NodeRow row : NodeRows.members(rows)) {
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
      List<NodeRow> all = NodeRows.all(rows);
      nodes = targets.isEmpty() ? all : new Selection(all).withUnfinished(targets);
      response.addAllWarnings(drift.warnings(rows)).setClusterLimit(rows.get(Counter.MOVE_LIMIT));
    }
    List<NodeRow> draining = new ArrayList<>();
    for (NodeRow row : nodes) {
      if (row.hasDrain() || row.hasMaintenance()) {
        draining.add(row);
      } else if (!targets.isEmpty()) {
        response.addNotDraining(nameOf(row));
        if (row.getAdminState() == AdminState.REMOVED) {
          response.addWarnings(
              nameOf(row) + " is removed; 'ebb drain status --history' lists its drains.");
        }
      }
    }
    return response.addAllDrains(watches.statusOf(draining)).build();
  }

  public DrainHistory history(List<String> targets) throws EbbException {
    return store.read(
        rows -> DrainHistory.newBuilder().addAllDrains(PastDrains.of(rows, targets)).build());
  }
}
