package io.ebbfs.namenode.explain;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.common.text.Units.size;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;

import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.namenode.replication.NodeCensus;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Words where some nodes stand. */
record NodeText(Census census, Map<NodeId, DrainProgress> drains) {
  private static final int LISTED = 20;

  /** Those that wait come first. */
  List<String> of(List<NodeRow> nodes) {
    List<NodeRow> ordered =
        nodes.stream().sorted(Comparator.comparing(row -> !drains.containsKey(idOf(row)))).toList();
    List<String> lines = new ArrayList<>();
    ordered.stream().limit(LISTED).forEach(row -> lines.add(of(row)));
    if (ordered.size() > LISTED) {
      lines.add("Not listed: " + NodeRows.namesOf(ordered.subList(LISTED, ordered.size())) + ".");
    }
    return lines;
  }

  private String of(NodeRow row) {
    NodeCensus node = census.of(idOf(row));
    String liveness = node.liveness().name().toLowerCase(Locale.ROOT);
    String name = nameOf(row) + (node.liveness() == Liveness.LIVE ? "" : " (" + liveness + ")");
    return name
        + switch (row.getAdminState()) {
          case DECOMMISSION_INPROGRESS ->
              (row.getDrain().getPaused() ? " is leaving, but paused" : " is leaving")
                  + waitOf(row);
          case ENTERING_MAINTENANCE -> " is entering maintenance" + waitOf(row);
          case DECOMMISSIONED ->
              " is decommissioned, and waits for nothing; 'ebb node remove' takes it out.";
          case IN_MAINTENANCE -> " is in maintenance, and can be switched off.";
          case REMOVED -> " has been removed.";
          case READ_ONLY -> " is read-only, so nothing moves; " + holdings(node);
          default -> " is not draining; " + holdings(node);
        };
  }

  private static String holdings(NodeCensus node) {
    return node.blockListKnown()
        ? "it holds %s (%s)."
            .formatted(count(node.total().blocks(), "block"), size(node.total().bytes()))
        : "it has not listed its replicas.";
  }

  private String waitOf(NodeRow row) {
    DrainProgress drain = drains.get(idOf(row));
    if (drain == null || !drain.counted()) {
      return "; its blocks are still being gone through.";
    } else if (drain.left().blocks() > 0) {
      String unknown =
          census.of(idOf(row)).blockListKnown() ? "" : " It is not known all that it holds.";
      return "; it waits for %s (%s).%s"
          .formatted(count(drain.left().blocks(), "block"), size(drain.left().bytes()), unknown);
    } else if (row.getDrain().getPaused()) {
      return "; no block is left, and it finishes after 'ebb drain resume'.";
    }
    return drain.obstacles().stream()
            .anyMatch(obstacle -> obstacle.reason() == Blocked.Reason.AWAITING_REPORT)
        ? "; it has yet to list all its replicas."
        : "; no block is left, and it finishes when the datanodes with the copies have answered.";
  }
}
