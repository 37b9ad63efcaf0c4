package io.ebbfs.namenode.decommission;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.common.text.Units.size;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.REMOVED;

import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.NodeCensus;
import io.ebbfs.proto.DrainStatus.Origin;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.Optional;

/** Judges new evacuations. It is the one way in, for hosts files and for commands. */
public final class DrainGrant {
  private final Census census;
  private final List<NodeRow> starting;
  private final Remainder remainder;
  private final DrainArithmetic arithmetic;
  private final Optional<Shortfall> shortfall;

  /** The rows are as they would be afterwards, but for those of the nodes that are starting. */
  public DrainGrant(
      View view,
      Census census,
      ReplicationSettings replication,
      List<NodeRow> rows,
      List<NodeRow> starting) {
    this.census = census;
    this.starting = starting;
    this.remainder = new Remainder(view, census, replication, rows, starting);
    this.arithmetic = new DrainArithmetic(remainder);
    this.shortfall = arithmetic.judge(starting.stream().filter(this::isLive).toList());
  }

  /** Why the drains of live nodes could not finish. A dead or stale node is never refused. */
  public Optional<Shortfall> shortfall() {
    return shortfall;
  }

  /** The nodes that would begin to leave. */
  public List<NodeRow> starting() {
    return starting;
  }

  /** What the drains of a new request have in common. */
  public static DrainRow.Builder newRequest(View view, Origin origin, long nowMillis) {
    return DrainRow.newBuilder()
        .setOrigin(origin)
        .setStartedMillis(nowMillis)
        .setRequest(DrainEdits.nextRequest(view))
        .setHeldBack(view.get(Counter.MOVE_LIMIT) > 0);
  }

  public static NodeRow evacuating(NodeRow row, DrainRow.Builder drain) {
    boolean heldBack = drain.getHeldBack() || drain.getForced() || drain.getLimit() > 0;
    return row.toBuilder()
        .setAdminState(DECOMMISSION_INPROGRESS)
        .setDrain(drain.clone().setHeldBack(heldBack))
        .clearMaintenance()
        .build();
  }

  /** Adds the drains whether or not they could finish, each with its forecast. */
  public void addTo(Changes changes, DrainRow.Builder request) {
    if (starting.isEmpty()) {
      return;
    }
    Optional<Shortfall> ofAll = arithmetic.judge(starting);
    String destination = arithmetic.destination();
    for (NodeRow row : starting) {
      NodeCensus node = census.of(idOf(row));
      Total held = node.total();
      DrainRow.Builder drain =
          request
              .clone()
              .setBlocksTotal(held.blocks())
              .setBytesTotal(held.bytes())
              .setForced((isLive(row) ? shortfall : ofAll).isPresent());
      changes.add(evacuating(row, drain), Kind.DRAIN_STARTED, forecast(row, node, destination));
    }
    ofAll.ifPresent(lack -> changes.warn(lack.warning()));
    if (remainder.leavesOneRack()) {
      changes.warn("Only one rack will remain, so blocks will no longer be kept on two.");
    }
    remainder.writeWarnings().forEach(changes::warn);
  }

  private static String forecast(NodeRow row, NodeCensus node, String destination) {
    if (row.getAdminState() == REMOVED) {
      return "admitted again as a leaving node; start it, and what it holds will be copied off.";
    }
    return node.blockListKnown()
        ? "decommissioning; %s (%s) to move %s."
            .formatted(
                count(node.total().blocks(), "block"), size(node.total().bytes()), destination)
        : "decommissioning; it has not reported, so until it does, every block must be safe"
            + " without it.";
  }

  private boolean isLive(NodeRow row) {
    return census.of(idOf(row)).liveness() == Liveness.LIVE;
  }
}
