package io.ebbfs.namenode.commands;

import static io.ebbfs.common.text.Units.size;
import static io.ebbfs.namenode.editlog.NodeRows.isEvacuating;
import static io.ebbfs.namenode.editlog.NodeRows.namesOf;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static java.util.stream.Collectors.toSet;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.decommission.Changes;
import io.ebbfs.namenode.decommission.DrainEdits;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.hosts.Selection;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.LimitRequest;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.Set;

/** Decides {@code drain limit}. */
public final class DrainLimits {
  private DrainLimits() {}

  public static Outcome decide(Transaction tx, LimitRequest request, String who)
      throws EbbException {
    long limit = request.getLimit();
    check(limit);
    List<NodeRow> rows = NodeRows.all(tx);
    if (request.getTargetsCount() == 0) {
      return limitCluster(tx, rows, limit, who);
    }
    Changes changes = new Changes();
    List<NodeRow> drains =
        DrainControl.evacuations(
            changes, new Selection(rows).withUnfinished(request.getTargetsList()));
    if (!isShared(rows, drains, limit)) {
      share(changes, drains, DrainEdits.nextRequest(tx), limit);
    } else if (!drains.isEmpty()) {
      changes.warn("That is already the limit of %s.".formatted(namesOf(drains)));
    }
    return changes.commit(tx, who);
  }

  static void check(long limit) throws EbbException {
    if (limit < 0) {
      throw new EbbException(
          INVALID_ARGUMENT, "A limit cannot be negative; give a rate such as 100m, or off.");
    }
  }

  private static Outcome limitCluster(Transaction tx, List<NodeRow> rows, long limit, String who) {
    Changes changes = new Changes();
    for (NodeRow row : rows) {
      if (limit > 0 && isEvacuating(row) && !row.getDrain().getHeldBack()) {
        changes.addQuietly(
            row.toBuilder().setDrain(row.getDrain().toBuilder().setHeldBack(true)).build());
      }
    }
    changes.commit(tx, who);
    String what =
        limit == 0
            ? "Planned moves have no limit for the cluster."
            : "All planned moves together are limited to %s/s.".formatted(size(limit));
    tx.put(Schema.COUNTERS, Counter.MOVE_LIMIT, limit);
    EventLog.append(tx, who, Kind.LIMIT_SET, "", what);
    return Outcome.newBuilder().addChanges(what).build();
  }

  /** Whether these drains, and no others, already have this limit between them. */
  static boolean isShared(List<NodeRow> rows, List<NodeRow> drains, long limit) {
    Set<Long> requests = drains.stream().map(row -> row.getDrain().getRequest()).collect(toSet());
    long members =
        rows.stream()
            .filter(row -> isEvacuating(row) && requests.contains(row.getDrain().getRequest()))
            .count();
    return drains.stream().allMatch(row -> row.getDrain().getLimit() == limit)
        && (limit == 0 || (requests.size() <= 1 && members == drains.size()));
  }

  static void share(Changes changes, List<NodeRow> drains, long request, long limit) {
    String what =
        limit == 0
            ? "its drain has no limit of its own."
            : "its drain is limited to %s/s%s."
                .formatted(size(limit), drains.size() > 1 ? ", shared with the other targets" : "");
    for (NodeRow row : drains) {
      DrainRow.Builder drain = row.getDrain().toBuilder().setRequest(request).setLimit(limit);
      drain.setHeldBack(drain.getHeldBack() || limit > 0);
      changes.add(row.toBuilder().setDrain(drain).build(), Kind.LIMIT_SET, what);
    }
  }
}
