package io.ebbfs.namenode.namespace;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Operation;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.AbortRequest;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.AddBlockResponse;
import io.ebbfs.proto.AppendRequest;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.DeleteRequest;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.RecoverLeaseRequest;
import io.ebbfs.proto.RenameRequest;
import io.ebbfs.proto.SealBlockRequest;
import io.ebbfs.proto.SealBlockResponse;
import io.ebbfs.proto.SetAttributesRequest;
import io.ebbfs.proto.TruncateRequest;
import io.ebbfs.proto.WrittenBlock;
import io.ebbfs.proto.rows.RetryRow;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs clients' changes: each at most once, and none before the bytes that it covers are safe. */
public final class Mutations {
  private final RowStore store;
  private final NamespaceWriter writer;
  private final BlockLayer blocks;
  private final FileWrites writes;
  private final Reopening reopening;

  public Mutations(
      RowStore store, NamespaceWriter writer, BlockLayer blocks, Leases leases, Config config) {
    this.store = store;
    this.writer = writer;
    this.blocks = blocks;
    this.writes = new FileWrites(blocks, leases, config);
    this.reopening = new Reopening(leases);
  }

  public CompletableFuture<Empty> mkdir(MkdirRequest request) {
    return once(request.getCall(), Empty.parser(), tx -> Tree.mkdir(tx, request));
  }

  public CompletableFuture<Empty> rename(RenameRequest request) {
    return once(request.getCall(), Empty.parser(), tx -> Tree.rename(tx, request));
  }

  public CompletableFuture<Empty> delete(DeleteRequest request) {
    return once(request.getCall(), Empty.parser(), tx -> Tree.delete(tx, request));
  }

  public CompletableFuture<Empty> setAttributes(SetAttributesRequest request) {
    return once(request.getCall(), Empty.parser(), tx -> Tree.setAttributes(tx, request));
  }

  /** The host is the caller's, and is shown to those who find the file open. */
  public CompletableFuture<CreateResponse> create(CreateRequest request, String host) {
    return once(request.getCall(), CreateResponse.parser(), tx -> writes.create(tx, request, host));
  }

  public CompletableFuture<CreateResponse> append(AppendRequest request, String host) {
    CallId call = request.getCall();
    return takeOver(call, request.getPath())
        .thenCompose(
            unused ->
                once(call, CreateResponse.parser(), tx -> reopening.append(tx, request, host)));
  }

  public CompletableFuture<Empty> truncate(TruncateRequest request) {
    CallId call = request.getCall();
    return takeOver(call, request.getPath())
        .thenCompose(unused -> once(call, Empty.parser(), tx -> reopening.truncate(tx, request)));
  }

  public CompletableFuture<FileStatus> recoverLease(RecoverLeaseRequest request) {
    return once(request.getCall(), FileStatus.parser(), tx -> Reopening.recoverLease(tx, request));
  }

  /** An edit of its own, as it must stand while the call is told to wait for the recovery. */
  private CompletableFuture<Empty> takeOver(CallId call, String path) {
    return writer.submit(
        tx -> {
          Arguments.client(call.getClient());
          if (tx.get(Schema.RETRIES, call) == null) {
            blocks.checkWritable();
            reopening.takeOverIfAbandoned(tx, path);
          }
          return Empty.getDefaultInstance();
        });
  }

  public CompletableFuture<AddBlockResponse> addBlock(AddBlockRequest request) throws EbbException {
    CallId call = request.getCall();
    WrittenBlock last = mustBeDurable(Claim.of(request), request.getPrevious());
    return awaitMinimum(last.getId(), last.getLength())
        .thenCompose(
            unused ->
                once(call, AddBlockResponse.parser(), tx -> writes.addBlock(tx, request, last)));
  }

  /**
   * A broken pipeline may have lost bytes that it acknowledged, and a seal above what its members
   * hold would take the synced bytes along. So the writer's length stands only once the minimum
   * number of nodes have reported it; failing that, recovery finds the length.
   */
  public CompletableFuture<SealBlockResponse> sealBlock(SealBlockRequest request)
      throws EbbException {
    CallId call = request.getCall();
    WrittenBlock last = mustBeDurable(Claim.of(request), request.getBlock());
    if (last.getLength() > 0) {
      blocks.recover(new BlockId(last.getId()));
    }
    return awaitMinimum(last.getId(), last.getLength())
        .thenCompose(
            unused ->
                once(call, SealBlockResponse.parser(), tx -> FileWrites.sealBlock(tx, request)))
        .thenCompose(
            response ->
                awaitMinimum(request.getBlock().getId(), response.getLength())
                    .thenApply(unused -> response));
  }

  public CompletableFuture<Empty> complete(CompleteRequest request) throws EbbException {
    CallId call = request.getCall();
    WrittenBlock last = mustBeDurable(Claim.of(request), request.getLast());
    return awaitMinimum(last.getId(), last.getLength())
        .thenCompose(
            unused ->
                once(
                    call,
                    Empty.parser(),
                    tx -> FileWrites.complete(tx, request, last),
                    tx -> FileWrites.discardIfDeleted(tx, request.getInode())));
  }

  public CompletableFuture<Empty> abort(AbortRequest request) {
    return once(request.getCall(), Empty.parser(), tx -> FileWrites.abort(tx, request));
  }

  private WrittenBlock mustBeDurable(Claim claim, WrittenBlock claimed) throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      return FileWrites.mustBeDurable(rows, claim, claimed);
    }
  }

  private CompletableFuture<Void> awaitMinimum(long block, long length) {
    return length == 0
        ? CompletableFuture.allOf()
        : blocks.awaitMinimum(new BlockId(block), length);
  }

  private <T extends MessageLite> CompletableFuture<T> once(
      CallId call, Parser<T> responses, Operation<T> operation) {
    return once(call, responses, operation, tx -> {});
  }

  private <T extends MessageLite> CompletableFuture<T> once(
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
    Arguments.client(call.getClient());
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
      answer.setResponse(tx.attempt(operation).toByteString());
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
