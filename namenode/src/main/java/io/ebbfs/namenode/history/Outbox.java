package io.ebbfs.namenode.history;

import com.google.common.base.Ascii;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.OutboxKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.Base;
import io.ebbfs.proto.TaskId;
import io.ebbfs.proto.TaskResult;
import io.ebbfs.proto.rows.Delivery;
import io.ebbfs.proto.rows.OutboxRow;
import io.ebbfs.proto.rows.RuleRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What is owed to other sites. An entry is written in the edit that changes its version, and says
 * only that a target may lack that version's present state. So entries can be shipped in any order
 * and any number of times, and nothing has to be found by a scan.
 */
public final class Outbox {
  private static final int MAX_FAILURE_CHARS = 500;

  private Outbox() {}

  /**
   * Saves a version that was made or changed at this site, and owes it to each target that takes
   * it.
   */
  public static VersionRow saveAndAnnounce(Transaction tx, long bucket, VersionRow changed) {
    VersionRow row = changed;
    for (RuleRow rule : Rules.of(tx, bucket)) {
      if (Rules.takes(rule.getRule(), row.getVersion())
          && (!row.getReplica() || rule.getRule().getReplicaMetadata())) {
        row = owe(tx, rule, row, Lane.Source.CHANGE, "");
      }
    }
    Stacks.save(tx, bucket, row);
    return row;
  }

  /**
   * Ends a version whose bytes have been let go. It is shipped no more.
   *
   * @param tellTargets whether it stays until the targets that take purges have confirmed
   * @return whether it stays
   */
  public static boolean purge(Transaction tx, long bucket, VersionRow purged, boolean tellTargets) {
    VersionRow row = purged.toBuilder().setPurging(true).clearContent().clearPin().build();
    for (long rule : purged.getDeliveriesMap().keySet()) {
      row = withdraw(tx, rule, row);
    }
    for (RuleRow rule : tellTargets ? Rules.of(tx, bucket) : List.<RuleRow>of()) {
      if (rule.getRule().getPurges() && Rules.covers(rule.getRule(), row.getVersion())) {
        row = owe(tx, rule, row, Lane.Source.CHANGE, "");
      }
    }

    Stacks.save(tx, bucket, row);
    if (!isOwed(row)) {
      Stacks.remove(tx, bucket, row, /* everywhere= */ false);
    }
    return isOwed(row);
  }

  public static boolean isOwed(VersionRow row) {
    return row.getDeliveriesMap().values().stream().anyMatch(to -> to.getPosition() != 0);
  }

  static Delivery deliveryOf(VersionRow row, long rule) {
    return row.getDeliveriesOrDefault(rule, Delivery.getDefaultInstance());
  }

  /**
   * Returns the row to save. An entry that is there stays in its place, unless that is a slower
   * one, or was chosen for metadata alone.
   */
  static VersionRow owe(
      Transaction tx, RuleRow rule, VersionRow row, Lane.Source source, String resetId) {
    Delivery delivery = deliveryOf(row, rule.getId());
    long from = delivery.getPosition();
    OutboxRow old = from == 0 ? null : tx.require(Schema.OUTBOX, new OutboxKey(rule.getId(), from));
    OutboxRow.Builder entry =
        old != null
            ? old.toBuilder().setRevision(old.getRevision() + 1)
            : OutboxRow.newBuilder()
                .setVersion(Stacks.cursorAt(Stacks.keyOf(0, row)))
                .setQueuedMillis(tx.nowMillis());

    if (source == Lane.Source.RESYNC) {
      entry.setResetId(resetId).setWhole(true).setBytes(row.getVersion().getLength());
    } else if (travelsWhole(tx, rule, row, source)) {
      entry.setWhole(true);
      if (!delivery.getConfirmed()) {
        entry.setBytes(row.getVersion().getLength() - bytesAtTarget(tx, rule, row));
      }
    }

    boolean stays =
        old != null
            && switch (source) {
              case CHANGE -> !Lane.of(from).isBackground();
              case EXISTING -> old.getWhole() == entry.getWhole();
              case RESYNC -> true;
            };
    Lane lane = new Lane(source, entry.getBytes() >= Limits.LARGE_VERSION_BYTES);
    long to = stays ? from : lane.position(tx.next(Counter.LAST_OUTBOX_NUMBER));
    new Backlog(tx, rule.getId()).replace(from, old, to, entry.build());
    return row.toBuilder()
        .putDeliveries(rule.getId(), delivery.toBuilder().setPosition(to).build())
        .build();
  }

  /**
   * A change does not ship a version from before the rule. It would come without those after it,
   * and bring back a file that was overwritten or deleted.
   */
  private static boolean travelsWhole(View view, RuleRow rule, VersionRow row, Lane.Source source) {
    return !row.getPurging()
        && !row.getReplica()
        && (source == Lane.Source.EXISTING
            || deliveryOf(row, rule.getId()).getConfirmed()
            || view.get(Schema.VERSIONS, Stacks.keyOf(rule.getBucket(), row)) == null);
  }

  /** So that renaming a large file, or adding a little to it, does not wait among large ones. */
  private static long bytesAtTarget(View view, RuleRow rule, VersionRow row) {
    Base base = row.getVersion().getBase();
    VersionRow earlier =
        base.getSharedLength() == 0
            ? null
            : view.get(
                Schema.VERSIONS, new VersionKey(rule.getBucket(), base.getPath(), base.getId()));
    return earlier != null && deliveryOf(earlier, rule.getId()).getConfirmed()
        ? base.getSharedLength()
        : 0;
  }

  private static VersionRow withdraw(Transaction tx, long rule, VersionRow row) {
    Delivery delivery = deliveryOf(row, rule);
    long position = delivery.getPosition();
    if (position == 0) {
      return row;
    }
    new Backlog(tx, rule)
        .replace(position, tx.require(Schema.OUTBOX, new OutboxKey(rule, position)), 0, null);
    return row.toBuilder()
        .putDeliveries(rule, delivery.toBuilder().clearPosition().build())
        .build();
  }

  /** Takes a worker's word. */
  public static Settlement settle(Transaction tx, TaskResult result) {
    TaskId id = result.getId();
    RuleRow rule = tx.get(Schema.RULES, id.getRule());
    OutboxRow entry = tx.get(Schema.OUTBOX, new OutboxKey(id.getRule(), id.getPosition()));
    if (rule == null || entry == null) {
      return Settlement.DONE;
    }

    String failure = Ascii.truncate(result.getFailure().getMessage(), MAX_FAILURE_CHARS, "...");
    setOutage(tx, id.getRule(), result.getOutage() ? failure : "");
    if (result.getOutage() || entry.getRevision() != id.getRevision()) {
      return Settlement.AGAIN;
    }

    if (!result.hasFailure()) {
      confirm(tx, rule, id.getPosition(), entry, result);
      return Settlement.DONE;
    }
    if (Passes.isLeftOver(tx, rule.getId(), id.getPosition(), entry)) {
      abandon(tx, rule.getBucket(), rule.getId(), id.getPosition(), id.getPosition() + 1, 1);
      return Settlement.DONE;
    }
    if (!failure.equals(entry.getFailure())) {
      OutboxRow failed = entry.toBuilder().setFailure(failure).build();
      new Backlog(tx, id.getRule()).replace(id.getPosition(), entry, id.getPosition(), failed);
    }
    return Settlement.FAILED;
  }

  /** Records why a target takes nothing at all; empty once it does again. */
  public static void setOutage(Transaction tx, long id, String why) {
    RuleRow rule = tx.get(Schema.RULES, id);
    if (rule != null && !rule.getOutage().equals(why)) {
      tx.put(Schema.RULES, id, rule.toBuilder().setOutage(why).build());
    }
  }

  private static void confirm(
      Transaction tx, RuleRow rule, long position, OutboxRow entry, TaskResult result) {
    new Backlog(tx, rule.getId()).confirmed(position, entry, result);
    VersionRow row =
        tx.require(Schema.VERSIONS, Stacks.keyOf(rule.getBucket(), entry.getVersion()));
    Delivery.Builder delivery = deliveryOf(row, rule.getId()).toBuilder();
    delivery.setConfirmed(delivery.getConfirmed() || entry.getWhole() || row.getPurging());
    if (!entry.getResetId().isEmpty()) {
      delivery.setResetId(entry.getResetId()).setResyncedMillis(tx.nowMillis());
    }
    retire(
        tx,
        rule.getBucket(),
        rule.getId(),
        row.toBuilder().putDeliveries(rule.getId(), delivery.build()).build());
  }

  /**
   * Gives up the first entries from one position to before another, and returns their positions.
   */
  public static List<Long> abandon(
      Transaction tx, long bucket, long rule, long from, long to, int limit) {
    List<Long> positions = new ArrayList<>();
    for (Map.Entry<OutboxKey, OutboxRow> entry :
        tx.page(Schema.OUTBOX, new OutboxKey(rule, from), new OutboxKey(rule, to), limit)) {
      VersionRow row =
          tx.require(Schema.VERSIONS, Stacks.keyOf(bucket, entry.getValue().getVersion()));
      retire(tx, bucket, rule, row.toBuilder().setPurgeGivenUp(row.getPurging()).build());
      positions.add(entry.getKey().position());
    }
    return positions;
  }

  /** Removes a version's entry, and with the last of a purge, the version. */
  private static void retire(Transaction tx, long bucket, long rule, VersionRow owed) {
    VersionRow row = withdraw(tx, rule, owed);
    if (row.getPurging() && !isOwed(row)) {
      Stacks.remove(tx, bucket, row, /* everywhere= */ !row.getPurgeGivenUp());
    } else {
      Stacks.save(tx, bucket, row);
    }
  }
}
