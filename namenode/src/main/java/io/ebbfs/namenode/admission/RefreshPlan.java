package io.ebbfs.namenode.admission;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.common.text.Units.size;
import static io.ebbfs.namenode.admission.AppliedHosts.identityOf;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.NORMAL;

import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.decommission.DrainArithmetic;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.decommission.DrainEdits;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.NodeCensus;
import io.ebbfs.proto.DrainStatus.Origin;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.RefreshNodesRequest;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What new hosts lists would do to each node, and what stands against it. */
public final class RefreshPlan {
  final List<String> changes = new ArrayList<>();
  final List<String> warnings = new ArrayList<>();

  /** Nodes that would be shut out while their replicas are needed. */
  final List<String> cutOff = new ArrayList<>();

  /** Why the drains of live nodes could not finish. A dead or stale node is never refused. */
  public final Optional<Shortfall> shortfall;

  private final HostsLists before;
  private final HostsLists lists;
  private final Census census;
  private final List<NodeRow> changedRows = new ArrayList<>();
  private final List<NodeRow> starting = new ArrayList<>();

  private RefreshPlan(
      List<NodeRow> rows,
      HostsLists before,
      HostsLists lists,
      Census census,
      int defaultReplication,
      long nowMillis) {
    this.before = before;
    this.lists = lists;
    this.census = census;
    boolean admitsNobody = rows.stream().noneMatch(row -> lists.admits(identityOf(row)));
    List<NodeRow> after = new ArrayList<>();
    for (NodeRow row : rows) {
      NodeRow next = lists.admits(identityOf(row)) ? admit(row) : shutOut(row, admitsNobody);
      after.add(next);
      if (!next.equals(row)) {
        changedRows.add(next);
      }
    }
    DrainArithmetic arithmetic = new DrainArithmetic(census, after, starting, defaultReplication);
    shortfall = arithmetic.judge(starting.stream().filter(this::isLive).toList());
    startDrains(arithmetic, nowMillis);
    if (lists.admitsAll() && !before.admitsAll()) {
      warnings.add("The include list is now empty, so every datanode is admitted.");
    }
  }

  /** Judges new lists and, unless they are refused or this is a dry run, puts them in force. */
  public static RefreshPlan decide(
      Transaction tx,
      HostsLists before,
      HostsLists lists,
      Census census,
      int defaultReplication,
      RefreshNodesRequest request) {
    RefreshPlan plan =
        new RefreshPlan(
            NodeRows.all(tx), before, lists, census, defaultReplication, tx.nowMillis());
    if (!request.getDryRun() && plan.isGranted(request)) {
      plan.changedRows.forEach(row -> NodeRows.put(tx, row.toBuilder()));
      AppliedHosts.put(tx, lists.toRow());
    }
    return plan;
  }

  public boolean isGranted(RefreshNodesRequest request) {
    return request.getForce() || (cutOff.isEmpty() && shortfall.isEmpty());
  }

  private NodeRow shutOut(NodeRow row, boolean admitsNobody) {
    if (row.getShutOut() || row.getReplaced()) {
      return row;
    }
    if (isNeeded(row) || (admitsNobody && isLive(row) && row.getAdminState() == NORMAL)) {
      cutOff.add(nameOf(row));
    }
    changes.add(nameOf(row) + ": not in the include list, so it is shut down and refused.");
    return row.toBuilder().setShutOut(true).setDead(true).build();
  }

  private boolean isNeeded(NodeRow row) {
    NodeCensus node = census.of(idOf(row));
    return row.getAdminState() != DECOMMISSIONED
        && (node.total().blocks() > 0 || !node.blockListKnown())
        && (node.liveness() != Liveness.DEAD || census.anyShort());
  }

  private NodeRow admit(NodeRow row) {
    NodeRow admitted = row.toBuilder().setShutOut(false).build();
    if (row.getShutOut()) {
      changes.add(nameOf(row) + ": admitted again; start it to bring it back.");
    }
    if (lists.excludes(identityOf(row))) {
      if (row.getAdminState() == NORMAL && !row.getReplaced()) {
        starting.add(admitted);
      }
      return admitted;
    }
    if (row.getAdminState() == NORMAL || row.getDrain().getOrigin() != Origin.HOSTS_FILE) {
      return admitted;
    }
    if (row.getAdminState() == DECOMMISSIONED && !isLive(row)) {
      if (before.excludes(identityOf(row)) && !row.getReplaced()) {
        changes.add(nameOf(row) + ": stays DECOMMISSIONED, as it is not running.");
      }
      return admitted;
    }
    changes.add(
        nameOf(row)
            + ": no longer excluded, so it goes back to NORMAL; surplus copies will be trimmed.");
    return DrainEdits.cancelled(admitted).build();
  }

  private void startDrains(DrainArithmetic arithmetic, long nowMillis) {
    Optional<Shortfall> ofAll = arithmetic.judge(starting);
    String destination = starting.isEmpty() ? "" : arithmetic.destination();
    for (NodeRow row : starting) {
      NodeCensus node = census.of(idOf(row));
      Total held = node.total();
      boolean forced = (isLive(row) ? shortfall : ofAll).isPresent();
      changedRows.add(DrainEdits.started(row, held, forced, nowMillis).build());
      changes.add(
          node.blockListKnown()
              ? "%s: decommissioning; %s (%s) to move %s."
                  .formatted(
                      nameOf(row), count(held.blocks(), "block"), size(held.bytes()), destination)
              : nameOf(row)
                  + ": decommissioning; it has not reported, so until it does, every block must be"
                  + " safe without it.");
    }
    ofAll.ifPresent(
        lack ->
            warnings.add(
                "The drain will wait, as %s. %s.".formatted(lack.arithmetic(), lack.remedy())));
    if (arithmetic.leavesOneRack()) {
      warnings.add("Only one rack will remain, so blocks will no longer be kept on two.");
    }
  }

  private boolean isLive(NodeRow row) {
    return census.of(idOf(row)).liveness() == Liveness.LIVE;
  }
}
