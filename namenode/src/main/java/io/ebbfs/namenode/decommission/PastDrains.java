package io.ebbfs.namenode.decommission;

import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.REMOVED;

import com.google.common.collect.Lists;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.hosts.HostIdentity;
import io.ebbfs.namenode.hosts.NodeTargets;
import io.ebbfs.proto.PastDrain;
import io.ebbfs.proto.PastDrain.Ending;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.DrainTally;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The history of evacuations. Each is written in the edit that ends it. */
public final class PastDrains {
  static final int KEPT = 10_000;

  private PastDrains() {}

  static void add(Transaction tx, NodeRow draining, NodeRow after) {
    Ending ending =
        switch (after.getAdminState()) {
          case DECOMMISSIONED -> Ending.FINISHED;
          case REMOVED -> Ending.GIVEN_UP;
          default -> Ending.CANCELLED;
        };
    DrainRow drain = draining.getDrain();
    DrainTally tally = DrainEdits.tallyOf(tx, draining);
    Total total = DrainEdits.totalOf(drain, tally);
    long id = tx.next(Counter.LAST_PAST_DRAIN_ID);
    tx.put(
        Schema.PAST_DRAINS,
        id,
        PastDrain.newBuilder()
            .setId(id)
            .setNode(draining.getAddress())
            .setHostname(draining.getHostname())
            .setEnding(ending)
            .setStartedBy(drain.getOrigin())
            .setStartedMillis(drain.getStartedMillis())
            .setEndedMillis(tx.nowMillis())
            .setBlocksTotal(total.blocks())
            .setBytesTotal(total.bytes())
            .setBlocksMoved(tally.getBlocksMoved())
            .setBytesMoved(tally.getBytesMoved())
            .setHeldBack(drain.getHeldBack())
            .build());
    if (id > KEPT) {
      tx.delete(Schema.PAST_DRAINS, id - KEPT);
    }
    if (ending == Ending.FINISHED) {
      tx.next(Counter.DRAINS_COMPLETED);
    }
  }

  /** Newest first. A target means every node that has or had its name, rack or pool. */
  public static List<PastDrain> of(View view, List<String> targets) throws EbbException {
    List<PastDrain> all = new ArrayList<>();
    view.scan(Schema.PAST_DRAINS, (id, drain) -> all.add(drain));
    if (targets.isEmpty()) {
      return Lists.reverse(all);
    }
    List<HostIdentity> known =
        Stream.concat(
                NodeRows.all(view).stream().map(HostIdentity::of),
                all.stream().map(PastDrains::identityOf))
            .distinct()
            .toList();
    Set<HostIdentity> chosen = Set.copyOf(NodeTargets.select(targets, known));
    return Lists.reverse(all).stream().filter(drain -> chosen.contains(identityOf(drain))).toList();
  }

  private static HostIdentity identityOf(PastDrain drain) {
    return HostIdentity.of(drain.getNode(), drain.getHostname());
  }
}
