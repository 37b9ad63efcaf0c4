package io.ebbfs.namenode.history;

import com.google.common.collect.Lists;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.MirrorPass;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.rows.BacklogRow;
import io.ebbfs.proto.rows.OutboxRow;
import io.ebbfs.proto.rows.RuleRow;
import io.ebbfs.proto.rows.VersionCursor;
import io.ebbfs.proto.rows.VersionRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Walks a bucket for one rule, to ship what it held before the rule or to rebuild the target. The
 * place is journaled with each slice, and the walk stays only a little ahead of the workers.
 */
public final class Passes {
  private static final int SLICE = 256;
  private static final int MOST_OUTSTANDING = 1000;

  private Passes() {}

  /** One that is running starts over, as the rule may now take more. */
  public static void beginExisting(Transaction tx, long id) {
    RuleRow rule = tx.require(Schema.RULES, id);
    long queued =
        tx.require(Schema.BACKLOGS, id).getExisting().getOutstanding()
            - (rule.hasExistingAt() ? 1 : 0);
    tx.put(
        Schema.RULES,
        id,
        rule.toBuilder().setExistingAt(VersionCursor.getDefaultInstance()).build());
    new Backlog(tx, id)
        .change(totals -> totals.setExisting(begun(tx, rule).setOutstanding(queued + 1)));
  }

  /** None may be running. */
  public static void beginResync(Transaction tx, long id, String resetId, long untilMillis) {
    RuleRow rule = tx.require(Schema.RULES, id);
    tx.put(
        Schema.RULES, id, rule.toBuilder().setResyncAt(VersionCursor.getDefaultInstance()).build());
    MirrorPass.Builder pass =
        begun(tx, rule).setResetId(resetId).setUntilMillis(untilMillis).setOutstanding(1);
    new Backlog(tx, id).change(totals -> totals.setResync(pass));
  }

  private static MirrorPass.Builder begun(Transaction tx, RuleRow rule) {
    return MirrorPass.newBuilder()
        .setStartedMillis(tx.nowMillis())
        .setTotal(tx.require(Schema.BUCKETS, rule.getBucket()).getVersions());
  }

  public static boolean isResyncing(View view, long rule) {
    BacklogRow totals = view.require(Schema.BACKLOGS, rule);
    return totals.hasResync() && totals.getResync().getState() == MirrorPass.State.RUNNING;
  }

  /** What is owed for another reason too stays owed. */
  public static void cancelResync(Transaction tx, long id) {
    RuleRow rule = tx.require(Schema.RULES, id);
    tx.put(Schema.RULES, id, rule.toBuilder().clearResyncAt().build());
    new Backlog(tx, id)
        .change(
            totals ->
                totals
                    .getResyncBuilder()
                    .setState(MirrorPass.State.CANCELLED)
                    .setEndedMillis(tx.nowMillis())
                    .clearOutstanding());
    long from = new Lane(Lane.Source.RESYNC, false).position(0);
    long to = new Lane(Lane.Source.RESYNC, true).end();
    Outbox.abandon(tx, rule.getBucket(), id, from, to, MOST_OUTSTANDING + SLICE);
  }

  /** Whether it is of a cancelled resync that had too many for one edit. It gets one more try. */
  static boolean isLeftOver(View view, long rule, long position, OutboxRow entry) {
    return Lane.of(position).source() == Lane.Source.RESYNC
        && !(isResyncing(view, rule)
            && view.require(Schema.BACKLOGS, rule)
                .getResync()
                .getResetId()
                .equals(entry.getResetId()));
  }

  public static boolean isWalking(RuleRow rule) {
    return rule.hasExistingAt() || rule.hasResyncAt();
  }

  /**
   * The pass that has a slice due. A resync waits for the other, whose entries it must not
   * displace.
   */
  public static Optional<Lane.Source> due(View view, RuleRow rule) {
    if (!isWalking(rule)) {
      return Optional.empty();
    }
    Lane.Source source = rule.hasExistingAt() ? Lane.Source.EXISTING : Lane.Source.RESYNC;
    // Those that fail must not keep the rest from their turn.
    long failed = view.require(Schema.BACKLOGS, rule.getId()).getFailed();
    return Optional.of(source)
        .filter(it -> passOf(view, rule, it).getOutstanding() - failed < MOST_OUTSTANDING);
  }

  public static void advance(Transaction tx, long id) {
    RuleRow rule = tx.get(Schema.RULES, id);
    if (rule != null) {
      due(tx, rule).ifPresent(source -> advance(tx, rule, source));
    }
  }

  private static void advance(Transaction tx, RuleRow rule, Lane.Source source) {
    long bucket = rule.getBucket();
    MirrorPass pass = passOf(tx, rule, source);
    List<Map.Entry<VersionKey, VersionRow>> slice =
        tx.pageBackwards(
            Schema.VERSIONS, VersionKey.before(bucket, ""), reached(rule, source), SLICE);
    for (VersionRow row : Lists.transform(slice, Map.Entry::getValue)) {
      if (wants(rule, pass, row)) {
        Stacks.save(tx, bucket, Outbox.owe(tx, rule, row, source, pass.getResetId()));
      }
    }

    boolean done = slice.size() < SLICE;
    long examined = slice.stream().filter(row -> !Stacks.isDirectory(row.getValue())).count();
    new Backlog(tx, rule.getId())
        .change(
            totals -> {
              MirrorPass.Builder changed =
                  source == Lane.Source.RESYNC
                      ? totals.getResyncBuilder()
                      : totals.getExistingBuilder();
              changed
                  .setExamined(changed.getExamined() + examined)
                  .setOutstanding(changed.getOutstanding() - (done ? 1 : 0));
              changed.setTotal(
                  done
                      ? changed.getExamined()
                      : Math.max(changed.getTotal(), changed.getExamined()));
            });
    tx.put(
        Schema.RULES,
        rule.getId(),
        movedTo(rule, source, done ? null : slice.get(SLICE - 1).getKey()));
  }

  private static RuleRow movedTo(RuleRow rule, Lane.Source source, @Nullable VersionKey key) {
    RuleRow.Builder moved = rule.toBuilder();
    if (source == Lane.Source.RESYNC) {
      return (key == null ? moved.clearResyncAt() : moved.setResyncAt(Stacks.cursorAt(key)))
          .build();
    }
    return (key == null ? moved.clearExistingAt() : moved.setExistingAt(Stacks.cursorAt(key)))
        .build();
  }

  /** Whether a pass has yet to come to this version, and will ship it then. */
  public static boolean willShip(View view, RuleRow rule, VersionRow row) {
    return (rule.hasExistingAt() && willShip(view, rule, row, Lane.Source.EXISTING))
        || (rule.hasResyncAt() && willShip(view, rule, row, Lane.Source.RESYNC));
  }

  private static boolean willShip(View view, RuleRow rule, VersionRow row, Lane.Source source) {
    return Stacks.keyOf(rule.getBucket(), row).compareTo(reached(rule, source)) < 0
        && wants(rule, passOf(view, rule, source), row);
  }

  /** Only a resync ships the bytes of replicas: the lost site may be where they came from. */
  private static boolean wants(RuleRow rule, MirrorPass pass, VersionRow row) {
    if (row.getPurging() || !Rules.takes(rule.getRule(), row.getVersion())) {
      return false;
    }
    if (pass.getResetId().isEmpty()) {
      VersionMetadata metadata = row.getVersion().getMetadata();
      boolean changed =
          !Stacks.isDirectory(row)
              && (metadata.getChangedCount() > 0 || metadata.getRetainUntilMillis() > 0);
      return (!row.getReplica() || (changed && rule.getRule().getReplicaMetadata()))
          && !Outbox.deliveryOf(row, rule.getId()).getConfirmed();
    }
    return pass.getUntilMillis() == 0
        || row.getVersion().getMetadata().getModifiedMillis() <= pass.getUntilMillis();
  }

  private static VersionKey reached(RuleRow rule, Lane.Source source) {
    VersionCursor at = source == Lane.Source.RESYNC ? rule.getResyncAt() : rule.getExistingAt();
    return at.getPath().isEmpty()
        ? VersionKey.afterTree(rule.getBucket(), "")
        : Stacks.keyOf(rule.getBucket(), at);
  }

  private static MirrorPass passOf(View view, RuleRow rule, Lane.Source source) {
    BacklogRow totals = view.require(Schema.BACKLOGS, rule.getId());
    return source == Lane.Source.RESYNC ? totals.getResync() : totals.getExisting();
  }
}
