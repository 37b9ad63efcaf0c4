package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.google.protobuf.Message;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Operation;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.rows.RetryRow;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs each change at most once: a call that is repeated gets the answer that it got first. */
public final class FirstAnswers {
  /** It leaves room in an entry of the shared log for the rest of its batch. */
  private static final long MOST_EDIT_BYTES = 40 << 20;

  private final NamespaceWriter writer;
  private final BlockLayer blocks;

  public FirstAnswers(NamespaceWriter writer, BlockLayer blocks) {
    this.writer = writer;
    this.blocks = blocks;
  }

  static CallId keyOf(CallId call, Message request, User user) throws EbbException {
    return Holder.of(user, call.getClient()).keyOf(call, request);
  }

  /** {@code request} must be of a type that has no other kind of answer. */
  public <T extends MessageLite> CompletableFuture<T> once(
      CallId call, Message request, User user, Parser<T> responses, Operation<T> operation)
      throws EbbException {
    return once(keyOf(call, request, user), responses, operation);
  }

  <T extends MessageLite> CompletableFuture<T> once(
      CallId call, Parser<T> responses, Operation<T> operation) {
    return once(call, responses, operation, tx -> {});
  }

  <T extends MessageLite> CompletableFuture<T> once(
      CallId call,
      Parser<T> responses,
      Operation<T> operation,
      Consumer<Transaction> afterRefusal) {
    return writer
        .submit(tx -> firstAnswer(tx, call, operation, afterRefusal))
        .thenCompose(answer -> replay(answer, responses));
  }

  private RetryRow firstAnswer(
      Transaction tx,
      CallId call,
      Operation<? extends MessageLite> operation,
      Consumer<Transaction> afterRefusal)
      throws EbbException {

    RetryRow earlier = tx.get(Schema.RETRIES, call);
    if (earlier != null) {
      return earlier;
    }
    blocks.checkWritable();
    RetryRow.Builder answer =
        RetryRow.newBuilder()
            .setTxid(tx.txid())
            .setKeepUntilMillis(RetrySweep.keepUntilMillis(tx, call));
    try {
      answer.setResponse(tx.attempt(attempt -> bounded(attempt, operation)).toByteString());
    } catch (EbbException e) {
      if (e.isRetryable()) {
        throw e;
      }
      answer.setFailure(e.toFailure());
      afterRefusal.accept(tx);
    }
    RetryRow row = answer.build();
    tx.put(Schema.RETRIES, call, row);
    return row;
  }

  private static <T> T bounded(Transaction tx, Operation<T> operation) throws EbbException {
    long before = tx.bytes();
    T result = operation.decide(tx);
    if (tx.bytes() - before > MOST_EDIT_BYTES) {
      throw new EbbException(
          REFUSED,
          "That would change over %s of rows in one edit; do it in parts.",
          Units.size(MOST_EDIT_BYTES));
    }
    return result;
  }

  /** For a call whose client has been told to go on asking: its answer counts as given just now. */
  CompletableFuture<Empty> keep(CallId call) {
    return writer.submit(
        tx -> {
          RetryRow answer = tx.get(Schema.RETRIES, call);
          if (answer != null) {
            tx.put(
                Schema.RETRIES,
                call,
                answer.toBuilder()
                    .setTxid(tx.txid())
                    .setKeepUntilMillis(RetrySweep.keepUntilMillis(tx, call))
                    .build());
          }
          return Empty.getDefaultInstance();
        });
  }

  private static <T> CompletableFuture<T> replay(RetryRow answer, Parser<T> responses) {
    if (answer.hasFailure()) {
      return CompletableFuture.failedFuture(new EbbException(answer.getFailure()));
    }
    try {
      return CompletableFuture.completedFuture(responses.parseFrom(answer.getResponse()));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
