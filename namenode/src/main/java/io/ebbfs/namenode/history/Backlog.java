package io.ebbfs.namenode.history;

import io.ebbfs.namenode.editlog.OutboxKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.MirrorPass;
import io.ebbfs.proto.TaskResult;
import io.ebbfs.proto.rows.BacklogRow;
import io.ebbfs.proto.rows.OutboxRow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Changes a rule's outbox entries, and keeps its totals and the progress of its passes in step. */
final class Backlog {
  private final Transaction tx;
  private final long rule;

  Backlog(Transaction tx, long rule) {
    this.tx = tx;
    this.rule = rule;
  }

  /**
   * Puts one entry in the place of another. Either may be absent, and their positions may differ.
   */
  void replace(long from, @Nullable OutboxRow old, long to, @Nullable OutboxRow entry) {
    change(
        totals -> {
          if (entry != null) {
            tx.put(Schema.OUTBOX, new OutboxKey(rule, to), entry);
            count(totals, to, entry, 1);
          }
          if (old != null) {
            count(totals, from, old, -1);
            if (entry == null || from != to) {
              tx.delete(Schema.OUTBOX, new OutboxKey(rule, from));
            }
          }
        });
  }

  /** Counts what a target has confirmed. */
  void confirmed(long position, OutboxRow entry, TaskResult result) {
    change(
        totals -> {
          totals
              .setShipped(totals.getShipped() + 1)
              .setShippedBytes(totals.getShippedBytes() + result.getBytes());
          if (!entry.getVersion().getId().equals(VersionIds.DIRECTORY)) {
            passesWaitingFor(totals, position, entry).forEach(pass -> countIn(pass, result));
          }
        });
  }

  private static void countIn(MirrorPass.Builder pass, TaskResult result) {
    if (result.getStored()) {
      pass.setShipped(pass.getShipped() + 1)
          .setShippedBytes(pass.getShippedBytes() + result.getBytes());
    } else {
      pass.setSkipped(pass.getSkipped() + 1);
    }
  }

  /** A pass for which nothing is outstanding afterwards is complete. */
  void change(Consumer<BacklogRow.Builder> change) {
    BacklogRow.Builder totals = tx.require(Schema.BACKLOGS, rule).toBuilder();
    change.accept(totals);
    for (MirrorPass.Builder pass : running(totals)) {
      if (pass.getOutstanding() == 0) {
        pass.setState(MirrorPass.State.COMPLETED).setEndedMillis(tx.nowMillis());
      }
    }
    tx.put(Schema.BACKLOGS, rule, totals.build());
    if (totals.getPending() == 0) {
      // No try is left that would find the target back.
      Outbox.setOutage(tx, rule, "");
    }
  }

  private static void count(BacklogRow.Builder totals, long position, OutboxRow entry, int sign) {
    totals
        .setPending(totals.getPending() + sign)
        .setPendingBytes(totals.getPendingBytes() + sign * entry.getBytes())
        .setFailed(totals.getFailed() + (entry.getFailure().isEmpty() ? 0 : sign));
    for (MirrorPass.Builder pass : passesWaitingFor(totals, position, entry)) {
      pass.setOutstanding(pass.getOutstanding() + sign);
    }
  }

  private static List<MirrorPass.Builder> passesWaitingFor(
      BacklogRow.Builder totals, long position, OutboxRow entry) {
    return running(totals).stream()
        .filter(
            pass ->
                pass.getResetId().isEmpty()
                    ? Lane.of(position).source() == Lane.Source.EXISTING
                    : pass.getResetId().equals(entry.getResetId()))
        .toList();
  }

  private static List<MirrorPass.Builder> running(BacklogRow.Builder totals) {
    List<MirrorPass.Builder> passes = new ArrayList<>();
    if (totals.hasExisting()) {
      passes.add(totals.getExistingBuilder());
    }
    if (totals.hasResync()) {
      passes.add(totals.getResyncBuilder());
    }
    passes.removeIf(pass -> pass.getState() != MirrorPass.State.RUNNING);
    return passes;
  }
}
