package io.ebbfs.namenode.admission;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.isInMaintenance;
import static io.ebbfs.namenode.editlog.NodeRows.isLeavingOrGone;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static io.ebbfs.proto.AdminState.DECOMMISSIONED;

import com.google.common.collect.Maps;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.decommission.Changes;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.decommission.DrainEdits;
import io.ebbfs.namenode.decommission.DrainGrant;
import io.ebbfs.namenode.decommission.Maintenance;
import io.ebbfs.namenode.decommission.Remainder;
import io.ebbfs.namenode.decommission.ReplicationSettings;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.hosts.HostIdentity;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.NodeCensus;
import io.ebbfs.proto.DrainStatus.Origin;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.RefreshNodesRequest;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What new hosts lists would do to each node, and what stands against it. */
public final class RefreshPlan {
  final Changes changes = new Changes();

  /** Nodes that would be shut out while their replicas are needed. */
  final List<NodeRow> cutOff = new ArrayList<>();

  /** The rows as they would be afterwards, but for those of the nodes that are starting. */
  final List<NodeRow> beforeStarts;

  private final HostsLists before;
  private final HostsLists lists;
  private final Census census;
  private final long nowMillis;
  private final Optional<Shortfall> shortfall;
  private final List<NodeRow> starting = new ArrayList<>();
  private final List<NodeRow> entering = new ArrayList<>();

  private RefreshPlan(
      Transaction tx,
      HostsLists before,
      HostsLists lists,
      Census census,
      ReplicationSettings replication) {
    this.before = before;
    this.lists = lists;
    this.census = census;
    this.nowMillis = tx.nowMillis();
    List<NodeRow> rows = NodeRows.members(tx);
    boolean admitsNobody = rows.stream().noneMatch(row -> lists.admits(HostIdentity.of(row)));
    for (NodeRow row : rows) {
      if (lists.admits(HostIdentity.of(row))) {
        admit(row);
      } else {
        shutOut(row, admitsNobody);
      }
    }
    beforeStarts = changes.appliedTo(rows);
    DrainGrant grant = new DrainGrant(tx, census, replication, beforeStarts, starting);
    shortfall = grant.shortfall();
    grant.addTo(changes, DrainGrant.newRequest(tx, Origin.HOSTS_FILE, nowMillis));
    if (!entering.isEmpty()) {
      Map<NodeId, NodeRow> asTheyWere = Maps.uniqueIndex(entering, NodeRows::idOf);
      List<NodeRow> others =
          changes.appliedTo(rows).stream()
              .map(row -> asTheyWere.getOrDefault(idOf(row), row))
              .toList();
      Maintenance.warn(changes, new Remainder(tx, census, replication, others, entering), entering);
    }
    lists.pastWindows(nowMillis).forEach(changes::warn);
    if (lists.admitsAll() && !before.admitsAll()) {
      changes.warn("The include list is now empty, so every datanode is admitted.");
    }
  }

  /** Judges new lists and, unless they are refused or this is a dry run, puts them in force. */
  public static RefreshPlan decide(
      Transaction tx,
      HostsLists before,
      HostsLists lists,
      Census census,
      ReplicationSettings replication,
      RefreshNodesRequest request,
      String who) {
    RefreshPlan plan = new RefreshPlan(tx, before, lists, census, replication);
    if (!request.getDryRun() && plan.isGranted(request)) {
      String what =
          "The hosts files were applied%s, with %s."
              .formatted(
                  request.getForce() ? " by force" : "",
                  count(plan.changes.outcome().getChangesCount(), "change"));
      // Nobody asked for a new cluster's first reading of its files.
      if (AppliedHosts.exist(tx) || !who.equals(EventLog.NAMENODE)) {
        EventLog.append(tx, who, Kind.NODES_REFRESHED, "", what);
      }
      plan.changes.commit(tx, who);
      AppliedHosts.put(tx, lists.toRow());
    }
    return plan;
  }

  /** The nodes that would begin to leave, as they are now. */
  public List<NodeRow> starting() {
    return starting;
  }

  /** Why the drains of live nodes could not finish. */
  public Optional<Shortfall> shortfall() {
    return shortfall;
  }

  public boolean isGranted(RefreshNodesRequest request) {
    return request.getForce() || (cutOff.isEmpty() && shortfall.isEmpty());
  }

  private void shutOut(NodeRow row, boolean admitsNobody) {
    if (row.getShutOut() || row.getReplaced()) {
      return;
    }
    if (isNeeded(row) || (admitsNobody && isLive(row) && !isLeavingOrGone(row))) {
      cutOff.add(row);
    }
    NodeRow out = row.toBuilder().setShutOut(true).setDead(true).build();
    changes.add(
        out, Kind.NODES_REFRESHED, "not in the include list, so it is shut down and refused.");
    if (isInMaintenance(out)) {
      Maintenance.close(changes, out, "it is not expected back");
    }
  }

  private boolean isNeeded(NodeRow row) {
    NodeCensus node = census.of(idOf(row));
    return row.getAdminState() != DECOMMISSIONED
        && (node.total().blocks() > 0 || !node.blockListKnown())
        // The blocks of a node that is off for maintenance do not count as short.
        && (node.liveness() != Liveness.DEAD || isInMaintenance(row) || census.anyShort());
  }

  private void admit(NodeRow row) {
    HostIdentity node = HostIdentity.of(row);
    NodeRow admitted = row.toBuilder().setShutOut(false).build();
    if (row.getShutOut()) {
      changes.add(admitted, Kind.NODES_REFRESHED, "admitted again; start it to bring it back.");
    }
    if (!lists.excludes(node)) {
      NodeRow staying = release(admitted);
      NodeRow after = ListedMaintenance.follow(changes, staying, before, lists, nowMillis);
      if (isInMaintenance(after) && !isInMaintenance(staying)) {
        entering.add(staying);
      }
      if (!isLeavingOrGone(after)) {
        return;
      }
    } else if (!isLeavingOrGone(row) && !row.getReplaced()) {
      starting.add(admitted);
    }
    if (!row.getReplaced() && lists.maintenanceEnd(node).orElse(0) > nowMillis) {
      changes.warn(nameOf(row) + " is listed for maintenance, but its drain comes first.");
    }
  }

  /** Ends the drain of a node that is not excluded, if a file started it. */
  private NodeRow release(NodeRow row) {
    if (!isLeavingOrGone(row) || row.getDrain().getOrigin() != Origin.HOSTS_FILE) {
      return row;
    }
    if (row.getAdminState() == DECOMMISSIONED && !isLive(row)) {
      if (before.excludes(HostIdentity.of(row)) && !row.getReplaced()) {
        changes.mention(row, Kind.NODES_REFRESHED, "stays DECOMMISSIONED, as it is not running.");
      }
      return row;
    }
    NodeRow back = DrainEdits.inService(row);
    changes.add(
        back,
        Kind.DRAIN_CANCELLED,
        "no longer excluded, so it goes back to NORMAL; surplus copies will be trimmed.");
    return back;
  }

  private boolean isLive(NodeRow row) {
    return census.of(idOf(row)).liveness() == Liveness.LIVE;
  }
}
