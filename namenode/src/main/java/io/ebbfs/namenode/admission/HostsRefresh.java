package io.ebbfs.namenode.admission;

import static io.ebbfs.namenode.editlog.NodeRows.namesOf;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.namenode.decommission.AdminEdits;
import io.ebbfs.namenode.decommission.ReplicationSettings;
import io.ebbfs.namenode.decommission.ShortfallRefusal;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.hosts.HostIdentity;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.namenode.hosts.OwnFiles;
import io.ebbfs.namenode.hosts.Resolver;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.RefreshNodesRequest;
import io.ebbfs.proto.RefreshNodesResponse;
import io.ebbfs.proto.rows.HostsRow;
import io.ebbfs.proto.rows.NodeRow;
import java.io.IOException;
import java.util.List;

/**
 * Submits the hosts files as admin intent. Files and DNS are read on the caller's thread; the
 * judging and the granting are then one operation of the writer, which costs O(nodes).
 */
public final class HostsRefresh {
  private final RowStore store;
  private final AdminEdits edits;
  private final AppliedHosts applied;
  private final ShortfallRefusal shortfallRefusal;
  private final Resolver resolver;
  private final Config config;

  public HostsRefresh(
      RowStore store,
      AdminEdits edits,
      AppliedHosts applied,
      ShortfallRefusal shortfallRefusal,
      Resolver resolver,
      Config config) {
    this.store = store;
    this.edits = edits;
    this.applied = applied;
    this.shortfallRefusal = shortfallRefusal;
    this.resolver = resolver;
    this.config = config;
  }

  /** A new cluster starts with its files in force. No later start reads them. */
  public void applyIfNeverApplied() throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      if (AppliedHosts.exist(rows)) {
        return;
      }
    }
    apply(config, RefreshNodesRequest.getDefaultInstance(), EventLog.NAMENODE);
  }

  /** For a new active: notes which entries in force its own files have too. It applies nothing. */
  public synchronized void witnessOwnFiles() throws EbbException {
    OwnFiles own = new OwnFiles(NamenodeAddress.own(config).id());
    HostsLists inForce = store.read(applied::in);
    if (own.hasListedAllOf(inForce)) {
      return;
    }
    HostsRow witnessed;
    try {
      witnessed = own.witness(HostsLists.read(config.reload()), inForce).toRow();
    } catch (EbbException unreadable) {
      return; // That must not stop a failover, and status says what is wrong with the files.
    }
    edits.submit(
        (tx, census) -> {
          AppliedHosts.put(tx, witnessed);
          return true;
        });
  }

  /** As in HDFS, the settings that name the files are read again too. */
  public Refresh refresh(RefreshNodesRequest request, String who) throws IOException {
    Replies.Work<Refresh> refresh = () -> apply(config.reload(), request, who);
    return request.getDryRun()
        ? refresh.run()
        : edits.audited(who, "dfsadmin -refreshNodes", List.of(), refresh);
  }

  private synchronized Refresh apply(Config current, RefreshNodesRequest request, String who)
      throws EbbException {
    HostsLists before;
    List<NodeRow> nodes;
    try (Snapshot rows = store.snapshot()) {
      before = applied.in(rows);
      nodes = NodeRows.members(rows);
    }
    List<HostIdentity> known = nodes.stream().map(HostIdentity::of).toList();
    OwnFiles own = new OwnFiles(NamenodeAddress.own(config).id());
    HostsLists files = HostsLists.read(current).resolve(known, before, resolver);
    HostsLists lists = own.apply(files, before, request.getForce());
    ReplicationSettings replication = ReplicationSettings.from(config);
    RefreshPlan plan =
        edits.submit(
            (tx, census) ->
                RefreshPlan.decide(tx, before, lists, census, replication, request, who));
    List<String> unmatched = files.warnings(known);
    if (!plan.isGranted(request)) {
      throw refusal(plan, unmatched);
    }
    Outcome outcome = plan.changes.outcome();
    if (!request.getDryRun()) {
      AdminEdits.logged(outcome);
    }
    RefreshNodesResponse response =
        RefreshNodesResponse.newBuilder()
            .addAllChanges(outcome.getChangesList())
            .addAllWarnings(outcome.getWarningsList())
            .addAllWarnings(own.warnings(lists))
            .addAllWarnings(unmatched)
            .build();
    return new Refresh(response, plan.beforeStarts, plan.starting());
  }

  private EbbException refusal(RefreshPlan plan, List<String> unmatched) throws EbbException {
    if (plan.cutOff.isEmpty()) {
      return shortfallRefusal.of(plan.shortfall().orElseThrow(), "-force");
    }
    return new EbbException(
        REFUSED,
        "Refused, and nothing has changed: the include list would cut off %s, whose replicas are"
            + " still needed. Exclude a node first and let it drain, or use -force.%s",
        namesOf(plan.cutOff),
        unmatched.isEmpty() ? "" : " " + unmatched.get(unmatched.size() - 1));
  }
}
