package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.FirstAnswers.keyOf;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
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
import io.ebbfs.proto.CompleteResponse;
import io.ebbfs.proto.ConcatRequest;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.DeleteRequest;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.OfferRequest;
import io.ebbfs.proto.OfferResponse;
import io.ebbfs.proto.RecoverLeaseRequest;
import io.ebbfs.proto.RenameRequest;
import io.ebbfs.proto.SealBlockRequest;
import io.ebbfs.proto.SealBlockResponse;
import io.ebbfs.proto.SetAttributesRequest;
import io.ebbfs.proto.TruncateRequest;
import io.ebbfs.proto.WrittenBlock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs clients' changes: each at most once, and none before the bytes that it covers are safe. */
public final class Mutations {
  private final RowStore store;
  private final NamespaceWriter writer;
  private final BlockLayer blocks;
  private final Executor slowReads;
  private final FileWrites writes;
  private final Reopening reopening;
  private final Arrivals arrivals;
  private final FirstAnswers answers;
  private final LongCalls<Empty> deletes = new LongCalls<>();

  public Mutations(
      RowStore store,
      NamespaceWriter writer,
      BlockLayer blocks,
      Leases leases,
      Config config,
      Executor slowReads) {
    this.store = store;
    this.writer = writer;
    this.blocks = blocks;
    this.slowReads = slowReads;
    this.writes = new FileWrites(blocks, leases, config);
    this.reopening = new Reopening(leases);
    this.arrivals = new Arrivals(writes, leases, blocks);
    this.answers = new FirstAnswers(writer, blocks);
  }

  public CompletableFuture<Empty> mkdir(MkdirRequest request, User user) throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    return answers.once(call, Empty.parser(), tx -> Tree.mkdir(tx, request, user));
  }

  public CompletableFuture<Empty> rename(RenameRequest request, User user) throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    return answers.once(call, Empty.parser(), tx -> Tree.rename(tx, request, user));
  }

  public CompletableFuture<Empty> delete(DeleteRequest request, User user) throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    Clearance below = new Clearance(user, EbbPath.of(request.getPath()));
    Supplier<CompletableFuture<Empty>> unlink =
        () -> answers.once(call, Empty.parser(), tx -> Tree.delete(tx, request, user, below));
    return request.getRecursive() && !user.isSuperuser()
        ? deletes.join(call, () -> below.seek(store, slowReads).thenCompose(sought -> unlink.get()))
        : unlink.get();
  }

  public CompletableFuture<Empty> setAttributes(SetAttributesRequest request, User user)
      throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    return answers.once(call, Empty.parser(), tx -> Tree.setAttributes(tx, request, user));
  }

  /** The host is the caller's, and is shown to those who find the file open. */
  public CompletableFuture<CreateResponse> create(CreateRequest request, User user, String host)
      throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    return answers.once(
        call, CreateResponse.parser(), tx -> writes.create(tx, request, user, host));
  }

  public CompletableFuture<CreateResponse> append(AppendRequest request, User user, String host)
      throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    Operation<CreateResponse> append = tx -> reopening.append(tx, request, user, host);
    return takeOver(call, List.of(request.getPath()), user)
        .thenCompose(unused -> answers.once(call, CreateResponse.parser(), append));
  }

  /** The token is another site's. */
  public CompletableFuture<OfferResponse> offer(
      OfferRequest request, User user, String tokenId, String host) throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    Holder holder = Holder.of(user, request.getCall().getClient());
    return answers.once(
        call,
        OfferResponse.parser(),
        tx -> arrivals.offer(tx, request, tokenId, holder.newLease(host)));
  }

  public CompletableFuture<Empty> truncate(TruncateRequest request, User user) throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    return takeOver(call, List.of(request.getPath()), user)
        .thenCompose(
            unused ->
                answers.once(call, Empty.parser(), tx -> reopening.truncate(tx, request, user)));
  }

  public CompletableFuture<Empty> concat(ConcatRequest request, User user) throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    Arguments.checkJoinable(EbbPath.of(request.getTarget()), request.getSourcesList());
    List<String> files = new ArrayList<>(request.getSourcesList());
    files.add(request.getTarget());
    return takeOver(call, files, user)
        .thenCompose(
            unused ->
                answers.once(call, Empty.parser(), tx -> reopening.concat(tx, request, user)));
  }

  public CompletableFuture<FileStatus> recoverLease(RecoverLeaseRequest request, User user)
      throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    return answers.once(call, FileStatus.parser(), tx -> Reopening.recoverLease(tx, request, user));
  }

  /** An edit of its own, as it must stand while the call is told to wait for the recovery. */
  private CompletableFuture<Empty> takeOver(CallId call, List<String> paths, User user) {
    return writer.submit(
        tx -> {
          if (tx.get(Schema.RETRIES, call) == null) {
            blocks.checkWritable();
            paths.forEach(path -> reopening.takeOverIfAbandoned(tx, path, user));
          }
          return Empty.getDefaultInstance();
        });
  }

  public CompletableFuture<AddBlockResponse> addBlock(AddBlockRequest request, User user)
      throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    Arguments.checkExcluded(request.getExcludedNodesList());
    WrittenBlock last = mustBeDurable(Claim.of(request, user), request.getPrevious());
    return whenDurable(last, tx -> writes.addBlock(tx, request, user, last))
        .thenCompose(add -> answers.once(call, AddBlockResponse.parser(), add));
  }

  /**
   * A broken pipeline may have lost bytes that it acknowledged, and a seal above what its members
   * hold would take the synced bytes along. So the writer's length stands only once the minimum
   * number of nodes have reported it; failing that, recovery finds the length.
   */
  public CompletableFuture<SealBlockResponse> sealBlock(SealBlockRequest request, User user)
      throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    WrittenBlock last = mustBeDurable(Claim.of(request, user), request.getBlock());
    if (last.getLength() > 0) {
      blocks.recover(new BlockId(last.getId()));
    }
    return whenDurable(last, tx -> FileWrites.sealBlock(tx, request, user))
        .thenCompose(seal -> answers.once(call, SealBlockResponse.parser(), seal))
        .thenCompose(
            response ->
                awaitMinimum(request.getBlock().getId(), response.getLength())
                    .thenApply(unused -> response));
  }

  /** {@code whenShipped} waits for a while for the entries of synchronous targets. */
  public CompletableFuture<CompleteResponse> complete(
      CompleteRequest request,
      User user,
      Function<Map<Long, Long>, CompletableFuture<Void>> whenShipped)
      throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    WrittenBlock last = mustBeDurable(Claim.of(request, user), request.getLast());
    Consumer<Transaction> tidy = tx -> FileWrites.discardIfDeleted(tx, request.getInode());
    return whenDurable(last, tx -> FileWrites.complete(tx, request, user, last))
        .thenCompose(complete -> answers.once(call, CompleteResponse.parser(), complete, tidy))
        .thenCompose(
            closed ->
                closed.getAwaitedCount() == 0
                    ? CompletableFuture.completedFuture(closed)
                    : whenShipped
                        .apply(closed.getAwaitedMap())
                        .exceptionallyCompose(
                            notYet ->
                                answers
                                    .keep(call)
                                    .thenCompose(kept -> CompletableFuture.failedFuture(notYet)))
                        .thenApply(shipped -> closed));
  }

  public CompletableFuture<Empty> abort(AbortRequest request, User user) throws EbbException {
    CallId call = keyOf(request.getCall(), request, user);
    return answers.once(call, Empty.parser(), tx -> FileWrites.abort(tx, request, user));
  }

  /**
   * Yields the operation once the block has its minimum of copies. If it cannot get them, that is
   * the call's answer: it is remembered, or a late duplicate could take effect after all.
   */
  private <T> CompletableFuture<Operation<T>> whenDurable(WrittenBlock block, Operation<T> next) {
    return awaitMinimum(block.getId(), block.getLength())
        .thenApply(unused -> next)
        .exceptionallyCompose(
            failure ->
                failure.getCause() instanceof EbbException refusal && !refusal.isRetryable()
                    ? CompletableFuture.completedFuture(Mutations.<T>refusing(refusal))
                    : CompletableFuture.failedFuture(failure));
  }

  private static <T> Operation<T> refusing(EbbException refusal) {
    return tx -> {
      throw refusal;
    };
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
}
