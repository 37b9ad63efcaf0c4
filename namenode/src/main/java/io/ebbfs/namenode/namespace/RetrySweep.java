package io.ebbfs.namenode.namespace;

import com.google.common.primitives.Longs;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.Answers;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.rows.RetryRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Forgets old answers. Each sweep removes those that were there at the end of the one before, so
 * neither downtime nor a jump of the wall clock shortens the time for which a retry is safe. An
 * answer whose client retries for longer stays for longer.
 */
final class RetrySweep implements Chore {
  static final Duration KEEP_AT_LEAST = Duration.ofMinutes(10);
  private static final int SLICE = 512;

  private final RowStore store;
  private final NamespaceWriter writer;
  private final LongSupplier nanoTime;
  private long markedTxid;
  private long markedNanos;
  private @Nullable CallId next;

  RetrySweep(RowStore store, NamespaceWriter writer, LongSupplier nanoTime) {
    this.store = store;
    this.writer = writer;
    this.nanoTime = nanoTime;
  }

  @Override
  public boolean step() throws EbbException {
    if (markedTxid == 0) {
      mark();
    }
    if (nanoTime.getAsLong() - markedNanos < KEEP_AT_LEAST.toNanos()) {
      return false;
    }
    List<Map.Entry<CallId, RetryRow>> page =
        store.read(rows -> rows.page(Schema.RETRIES, next, null, SLICE));
    List<Map.Entry<CallId, RetryRow>> old =
        page.stream().filter(row -> row.getValue().getTxid() <= markedTxid).toList();
    if (!old.isEmpty()) {
      Answers.await(writer.submit(tx -> forget(tx, old)));
    }
    if (page.size() == SLICE) {
      next = page.get(SLICE - 1).getKey();
      return true;
    }
    next = null;
    mark();
    return false;
  }

  /** Twice the client's time, as its last try may be slow and clocks may drift. */
  static long keepUntilMillis(Transaction tx, CallId call) {
    return tx.nowMillis()
        + 2 * Longs.constrainToRange(call.getRetryForMillis(), 0, Limits.MAX_RETRY_FOR.toMillis());
  }

  private static Empty forget(Transaction tx, List<Map.Entry<CallId, RetryRow>> answers) {
    for (Map.Entry<CallId, RetryRow> answer : answers) {
      if (answer.getValue().getKeepUntilMillis() <= tx.nowMillis()) {
        tx.delete(Schema.RETRIES, answer.getKey());
      }
    }
    return Empty.getDefaultInstance();
  }

  private void mark() throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      markedTxid = rows.get(Counter.TXID);
    }
    markedNanos = nanoTime.getAsLong();
  }
}
