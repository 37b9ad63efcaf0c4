package io.ebbfs.namenode.ha;

import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.SharedJournal;
import io.ebbfs.namenode.editlog.Transaction;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;

/** One time of being the active, from the fencing of the log to the step down. */
public final class Term {
  private static final Duration RENEW_AFTER = SharedJournal.LEASE.dividedBy(4);

  private final SharedJournal journal;
  private final NamespaceWriter writer;
  private volatile boolean serving;
  private CompletableFuture<?> renewal = CompletableFuture.allOf();

  Term(SharedJournal journal, NamespaceWriter writer) {
    this.journal = journal;
    this.writer = writer;
  }

  /** Whether an answer that is ready now may be given. */
  public boolean mayAnswer() {
    return serving && journal.holdsLease();
  }

  boolean isServing() {
    return serving;
  }

  void setServing(boolean serving) {
    this.serving = serving;
  }

  SharedJournal journal() {
    return journal;
  }

  /**
   * Every edit renews the lease, so one is made only when no other is. Returns when to ask again.
   */
  Duration keepLease() {
    Duration early = RENEW_AFTER.minus(journal.sinceRenewal());
    if (early.compareTo(Duration.ZERO) > 0) {
      return early;
    }
    if (renewal.isDone()) {
      renewal = put(Counter.LEASE_RENEWED_MILLIS, Transaction::nowMillis);
    }
    return RENEW_AFTER;
  }

  /** Tells a successor that it need not wait. No answer may be given any more. */
  CompletableFuture<?> releaseLease() {
    return put(Counter.RELEASED_EPOCH, tx -> tx.get(Counter.EPOCH));
  }

  private CompletableFuture<?> put(Counter counter, ToLongFunction<Transaction> value) {
    return writer.submit(
        tx -> {
          tx.put(Schema.COUNTERS, counter, value.applyAsLong(tx));
          return true;
        });
  }
}
