package io.ebbfs.namenode.decommission;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.common.text.Units.size;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static java.util.stream.Collectors.toSet;

import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.nodes.Topology;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.NodeCensus;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Whether new drains could finish, together with those under way. It looks at totals alone. */
public final class DrainArithmetic {
  /**
   * Why they could not.
   *
   * @param node one whose blocks could not all move
   * @param leastReplication those of its blocks that have at least this replication
   */
  public record Shortfall(String arithmetic, String remedy, NodeId node, int leastReplication) {}

  private final Census census;
  private final List<NodeRow> rows;
  private final List<NodeRow> remaining;
  private final Topology topology;

  /** The rows are as they would be afterwards, but for the drains that are being judged. */
  public DrainArithmetic(
      Census census, List<NodeRow> rows, List<NodeRow> starting, int defaultReplication) {
    this.census = census;
    this.rows = rows;
    Set<NodeId> leaving = starting.stream().map(NodeRows::idOf).collect(toSet());
    this.remaining =
        rows.stream().filter(row -> isInService(row) && !leaving.contains(idOf(row))).toList();
    this.topology =
        Topology.of(
            remaining.stream().map(NodeRow::getAddress).toList(), Map.of(), defaultReplication);
  }

  private boolean isInService(NodeRow row) {
    return row.getAdminState() == AdminState.NORMAL
        && !row.getShutOut()
        && census.of(idOf(row)).liveness() != Liveness.DEAD;
  }

  private static int racksOf(List<NodeRow> rows) {
    return (int) rows.stream().map(row -> row.getAddress().getRack()).distinct().count();
  }

  /** Judges these new drains together with the earlier ones that were not forced. */
  public Optional<Shortfall> judge(List<NodeRow> asked) {
    if (asked.isEmpty()) {
      return Optional.empty();
    }
    Stream<NodeRow> promised =
        rows.stream()
            .filter(row -> row.getAdminState() == AdminState.DECOMMISSION_INPROGRESS)
            .filter(row -> !row.getDrain().getForced());
    List<NodeRow> leaving = Stream.concat(asked.stream(), promised).toList();
    return leaving.stream()
        .flatMap(row -> tooFewNodes(row).stream())
        .findFirst()
        .or(() -> tooLittleSpace(leaving));
  }

  private Optional<Shortfall> tooFewNodes(NodeRow row) {
    NodeCensus node = census.of(idOf(row));
    Map<Terms, Total> held = node.blockListKnown() ? node.held() : census.blocks();
    List<Integer> tooWide =
        held.keySet().stream()
            .map(Terms::replication)
            .filter(rf -> topology.requiredCopies(rf) > remaining.size())
            .toList();
    if (tooWide.isEmpty()) {
      return Optional.empty();
    }
    long blocks =
        held.entrySet().stream()
            .filter(e -> tooWide.contains(e.getKey().replication()))
            .mapToLong(e -> e.getValue().blocks())
            .sum();
    int copies = topology.requiredCopies(tooWide.get(tooWide.size() - 1));
    long notDead =
        rows.stream()
            .filter(
                each ->
                    isInService(each) || each.getAdminState() == AdminState.DECOMMISSION_INPROGRESS)
            .count();
    String arithmetic =
        "%s %s %s whose replication calls for %s, but %s would remain (%d in service, less %d leaving)"
            .formatted(
                nameOf(row),
                node.blockListKnown() ? "holds" : "may hold any of",
                count(blocks, "block"),
                count(copies, "datanode"),
                remaining.isEmpty() ? "none" : "only " + count(remaining.size(), "datanode"),
                notDead,
                notDead - remaining.size());
    String remedy =
        "Add "
            + count(copies - remaining.size(), "datanode")
            + (remaining.isEmpty() ? "" : " or lower those files' replication");
    return Optional.of(new Shortfall(arithmetic, remedy, idOf(row), tooWide.get(0)));
  }

  private Optional<Shortfall> tooLittleSpace(List<NodeRow> leaving) {
    long everything = census.blocks().values().stream().mapToLong(Total::bytes).sum();
    long lackedByAll = 0;
    long room = 0;
    for (NodeRow row : remaining) {
      NodeCensus node = census.of(idOf(row));
      // However large a node is, it takes no block twice.
      long lacked = everything - node.total().bytes();
      lackedByAll += lacked;
      room += node.blockListKnown() ? Math.min(node.remainingBytes(), lacked) : lacked;
    }
    long held = leaving.stream().mapToLong(row -> bytesToPlace(census.of(idOf(row)))).sum();
    // Some of what is held may have its copies already, as after a cancelled drain.
    long needed = Math.min(held, lackedByAll);
    if (needed <= room) {
      return Optional.empty();
    }
    String arithmetic =
        "%s must move, but the %s that would remain can take only %s"
            .formatted(size(needed), count(remaining.size(), "datanode"), size(room));
    String remedy = "Add or free %s".formatted(size(needed - room));
    return Optional.of(new Shortfall(arithmetic, remedy, idOf(leaving.get(0)), 1));
  }

  /** A block that will ask for fewer copies than it has now may not have to move. */
  private long bytesToPlace(NodeCensus node) {
    long certain =
        node.held().entrySet().stream()
            .filter(held -> held.getKey().replication() <= remaining.size())
            .mapToLong(held -> held.getValue().bytes())
            .sum();
    return Math.min(certain, node.bytesToMove());
  }

  /** For example "onto 4 datanodes with 200.0 GiB free". */
  public String destination() {
    long free = remaining.stream().mapToLong(row -> census.of(idOf(row)).remainingBytes()).sum();
    return "onto %s with %s free".formatted(count(remaining.size(), "datanode"), size(free));
  }

  /** Whether the drains take the cluster from several racks to one. */
  public boolean leavesOneRack() {
    return topology.racks() == 1 && racksOf(rows.stream().filter(this::isInService).toList()) > 1;
  }
}
