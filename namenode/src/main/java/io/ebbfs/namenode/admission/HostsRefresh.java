package io.ebbfs.namenode.admission;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Printable;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.decommission.FileNames;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.hosts.HostIdentity;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.namenode.hosts.Resolver;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.Inspector.Found;
import io.ebbfs.proto.RefreshNodesRequest;
import io.ebbfs.proto.RefreshNodesResponse;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Submits the hosts files as admin intent. Files and DNS are read on the caller's thread; the
 * judging and the granting are then one operation of the writer, which costs O(nodes).
 */
public final class HostsRefresh {
  private static final Logger LOG = LoggerFactory.getLogger(HostsRefresh.class);
  private static final int NAMES_IN_A_REFUSAL = 5;

  private final RowStore store;
  private final NamespaceWriter writer;
  private final MonitorInbox monitor;
  private final AppliedHosts applied;
  private final FileNames files;
  private final Resolver resolver;
  private final Config config;

  public HostsRefresh(
      RowStore store,
      NamespaceWriter writer,
      MonitorInbox monitor,
      AppliedHosts applied,
      FileNames files,
      Resolver resolver,
      Config config) {
    this.store = store;
    this.writer = writer;
    this.monitor = monitor;
    this.applied = applied;
    this.files = files;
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
    apply(config, RefreshNodesRequest.getDefaultInstance());
  }

  /** As in HDFS, the settings that name the files are read again too. */
  public RefreshNodesResponse refresh(RefreshNodesRequest request) throws EbbException {
    return apply(config.reload(), request);
  }

  private synchronized RefreshNodesResponse apply(Config current, RefreshNodesRequest request)
      throws EbbException {
    HostsLists before;
    List<HostIdentity> known;
    try (Snapshot rows = store.snapshot()) {
      before = applied.in(rows);
      known = NodeRows.all(rows).stream().map(AppliedHosts::identityOf).toList();
    }
    HostsLists lists = HostsLists.read(current).resolve(known, before, resolver);
    Census census = await(monitor.ask(core -> core.inspector().census()));
    int replication = config.get(Settings.REPLICATION);
    RefreshPlan plan =
        await(
            writer.submit(
                tx -> RefreshPlan.decide(tx, before, lists, census, replication, request)));
    List<String> unmatched = lists.warnings(known);
    if (!plan.isGranted(request)) {
      throw refusal(plan, unmatched);
    }
    if (!request.getDryRun()) {
      plan.changes.forEach(change -> LOG.info("{}", Printable.of(change)));
    }
    return RefreshNodesResponse.newBuilder()
        .addAllChanges(plan.changes)
        .addAllWarnings(plan.warnings)
        .addAllWarnings(unmatched)
        .build();
  }

  private EbbException refusal(RefreshPlan plan, List<String> unmatched) throws EbbException {
    if (!plan.cutOff.isEmpty()) {
      return new EbbException(
          REFUSED,
          "Refused, and nothing has changed: the include list would cut off %s, whose replicas are"
              + " still needed. Exclude a node first and let it drain, or use -force.%s",
          firstFew(plan.cutOff),
          unmatched.isEmpty() ? "" : " " + unmatched.get(unmatched.size() - 1));
    }
    Shortfall lack = plan.shortfall.orElseThrow();
    List<String> affected = files.ofAll(examples(lack));
    return new EbbException(
        REFUSED,
        "Refused, and nothing has changed: the drain could not finish, as %s.%s %s, or use -force"
            + " to start it and let it wait.",
        lack.arithmetic(),
        affected.isEmpty()
            ? ""
            : " Affected files include "
                + String.join(", ", affected.stream().limit(NAMES_IN_A_REFUSAL).toList())
                + ".",
        lack.remedy());
  }

  private List<BlockId> examples(Shortfall lack) throws EbbException {
    Found found = new Found(List.of(), 0);
    while (found.blocks().isEmpty() && found.next() >= 0) {
      int from = found.next();
      found =
          await(
              monitor.ask(
                  core ->
                      core.inspector()
                          .search(
                              lack.node(),
                              terms -> terms.replication() >= lack.leastReplication(),
                              from)));
    }
    return found.blocks();
  }

  private static String firstFew(List<String> names) {
    int more = names.size() - NAMES_IN_A_REFUSAL;
    return more <= 0
        ? String.join(", ", names)
        : String.join(", ", names.subList(0, NAMES_IN_A_REFUSAL)) + " and " + more + " more";
  }
}
