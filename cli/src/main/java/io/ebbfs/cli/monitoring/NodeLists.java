package io.ebbfs.cli.monitoring;

import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.ENTERING_MAINTENANCE;
import static io.ebbfs.proto.Liveness.DEAD;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.math.Stats;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.namenode.replication.NodeVitals;
import io.ebbfs.namenode.replication.Vitals;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.rows.NodeRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The four attributes of NameNodeInfo that list datanodes, each a string that holds JSON. */
final class NodeLists {
  private final long nowMillis = System.currentTimeMillis();
  private final Lazy<List<NodeVitals>> nodes;
  private final Lazy<Vitals> vitals;
  private final long startedMillis;

  NodeLists(Lazy<List<NodeVitals>> nodes, Lazy<Vitals> vitals, long startedMillis) {
    this.nodes = nodes;
    this.vitals = vitals;
    this.startedMillis = startedMillis;
  }

  String live() throws EbbException {
    return members(report -> report.getLiveness() != DEAD, this::describeLive);
  }

  String dead() throws EbbException {
    return members(
        report -> report.getLiveness() == DEAD,
        (node, json) ->
            json.put("decommissioned", node.report().getAdminState() == DECOMMISSIONED));
  }

  String decommissioning() throws EbbException {
    return drains(
        DECOMMISSION_INPROGRESS,
        (drain, json) ->
            json.put("decommissionOnlyReplicas", drain.onlyOnLeavingNodes())
                .put(
                    "decommissionDuration",
                    since(drain.row().getDrain().getStartedMillis()).toMillis()));
  }

  String enteringMaintenance() throws EbbException {
    return drains(
        ENTERING_MAINTENANCE,
        (drain, json) -> json.put("maintenanceOnlyReplicas", drain.onlyOnLeavingNodes()));
  }

  private String members(Predicate<DatanodeReport> wanted, BiConsumer<NodeVitals, ObjectNode> more)
      throws EbbException {
    Listing listing = new Listing();
    for (NodeVitals node : nodes.get()) {
      DatanodeReport report = node.report();
      if (wanted.test(report)) {
        more.accept(
            node,
            listing
                .add(report.getHostname(), report.getAddress(), node.replaced())
                .put("adminState", spelling(report.getAdminState()))
                .put("lastContact", since(report.getLastContactMillis()).toSeconds()));
      }
    }
    return listing.toJson();
  }

  private void describeLive(NodeVitals node, ObjectNode json) {
    DatanodeReport report = node.report();
    Capacity space = report.getCapacity();
    long used = space.getUsedBytes();
    String host = report.getAddress().getHost();
    Registration process = node.registration();
    json.put("infoAddr", at(host, process.getHttpTls() ? 0 : process.getHttpPort()))
        .put("infoSecureAddr", at(host, process.getHttpTls() ? process.getHttpPort() : 0))
        .put("lastBlockReport", since(report.getLastReportMillis()).toMinutes())
        .put("capacity", space.getCapacityBytes())
        .put("used", used)
        .put("usedSpace", used)
        .put(
            "nonDfsUsedSpace",
            Math.max(0, space.getCapacityBytes() - used - space.getRemainingBytes()))
        .put("remaining", space.getRemainingBytes())
        .put("numBlocks", report.getBlocks())
        .put("blockScheduled", node.receiving())
        .put("blockPoolUsed", used)
        .put("blockPoolUsedPercent", percent(used, space.getCapacityBytes()))
        .put("blockPoolUsedPercentStdDev", unevenness(node))
        .put("volfails", report.getFailedDisks())
        .put("version", process.getVersion());
  }

  private String drains(AdminState state, BiConsumer<DrainProgress, ObjectNode> more)
      throws EbbException {
    Listing listing = new Listing();
    for (DrainProgress drain : vitals.get().drains()) {
      NodeRow row = drain.row();
      if (row.getAdminState() == state) {
        // Until its blocks are gone through, a low count would pass for a drain that is nearly
        // done.
        long uncounted = drain.counted() ? 0 : drain.tally().getBlocksHeld();
        more.accept(
            drain,
            listing
                .add(row.getHostname(), row.getAddress(), row.getReplaced())
                .put("underReplicatedBlocks", Math.max(uncounted, drain.left().blocks()))
                .put("underReplicateInOpenFiles", drain.openBlocks()));
      }
    }
    return listing.toJson();
  }

  /** What has not happened since this namenode started counts from then. */
  private Duration since(long millis) {
    return Duration.ofMillis(Math.max(0, nowMillis - (millis == 0 ? startedMillis : millis)));
  }

  private static double unevenness(NodeVitals node) {
    Stats fills =
        Stats.of(
            node.disks().stream()
                .mapToDouble(disk -> percent(disk.getUsedBytes(), disk.getCapacityBytes())));
    return fills.count() == 0 ? 0 : fills.populationStandardDeviation();
  }

  private static double percent(long part, long whole) {
    return whole == 0 ? 0 : 100.0 * part / whole;
  }

  private static String spelling(AdminState state) {
    return switch (state) {
      case NORMAL, READ_ONLY -> "In Service";
      case DECOMMISSION_INPROGRESS -> "Decommission In Progress";
      case DECOMMISSIONED -> "Decommissioned";
      case ENTERING_MAINTENANCE -> "Entering Maintenance";
      case IN_MAINTENANCE -> "In Maintenance";
      case REMOVED, UNRECOGNIZED -> throw new IllegalArgumentException(state + " is not listed");
    };
  }

  private static String at(String host, int port) {
    return HostAndPort.fromParts(host, port).toString();
  }

  /**
   * Nodes by {@code hostname:port}. A node that was replaced gives that key up to its successor.
   */
  private static final class Listing {
    private final Map<String, ObjectNode> byKey = new TreeMap<>();

    ObjectNode add(String hostname, NodeAddress address, boolean replaced) {
      ObjectNode json =
          JsonNodeFactory.instance
              .objectNode()
              .put("xferaddr", at(address.getHost(), address.getPort()))
              .put("location", address.getRack())
              .put("uuid", address.getId());
      byKey.merge(hostname + ":" + address.getPort(), json, (other, own) -> replaced ? other : own);
      return json;
    }

    String toJson() {
      return JmxJson.nested(byKey);
    }
  }
}
