package io.ebbfs.namenode.rpc;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.common.security.RollingBlockKeys;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.mirroring.Dispatcher;
import io.ebbfs.namenode.mirroring.PeerReads;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.namespace.Leases;
import io.ebbfs.namenode.namespace.Mutations;
import io.ebbfs.namenode.namespace.Queries;
import io.ebbfs.namenode.namespace.TreeTotals;
import io.ebbfs.namenode.namespace.User;
import io.ebbfs.namenode.namespace.VersionQueries;
import io.ebbfs.proto.AbortRequest;
import io.ebbfs.proto.Access;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.AddBlockResponse;
import io.ebbfs.proto.AppendRequest;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.CheckLeaseRequest;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.CompleteResponse;
import io.ebbfs.proto.ConcatRequest;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.DeleteRequest;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.ListRequest;
import io.ebbfs.proto.ListResponse;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.OfferRequest;
import io.ebbfs.proto.OfferResponse;
import io.ebbfs.proto.PathRequest;
import io.ebbfs.proto.RecoverLeaseRequest;
import io.ebbfs.proto.RenameRequest;
import io.ebbfs.proto.RenewLeaseRequest;
import io.ebbfs.proto.Rights;
import io.ebbfs.proto.SealBlockRequest;
import io.ebbfs.proto.SealBlockResponse;
import io.ebbfs.proto.SetAttributesRequest;
import io.ebbfs.proto.TreeSummary;
import io.ebbfs.proto.TruncateRequest;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/** The service for clients. Its methods run on network threads, and none of them waits. */
public final class FileRpc extends FileServiceGrpc.FileServiceImplBase {
  private final RowStore store;
  private final BlockLayer blocks;
  private final Leases leases;
  private final BlockTokens tokens;
  private final Executor listings;
  private final Executor slowReads;
  private final Queries queries;
  private final Mutations mutations;
  private final VersionQueries versions;
  private final Dispatcher dispatcher;
  private final PeerReads peerReads;

  public FileRpc(
      RowStore store,
      NamespaceWriter writer,
      BlockLayer blocks,
      Leases leases,
      RollingBlockKeys blockKeys,
      Dispatcher dispatcher,
      PeerReads peerReads,
      Config config,
      Executor listings,
      Executor slowReads) {
    this.store = store;
    this.blocks = blocks;
    this.leases = leases;
    this.tokens = new BlockTokens(blockKeys, store);
    this.listings = listings;
    this.slowReads = slowReads;
    this.queries = new Queries(store, blocks);
    this.versions = new VersionQueries(queries);
    this.dispatcher = dispatcher;
    this.peerReads = peerReads;
    this.mutations = new Mutations(store, writer, blocks, leases, config, slowReads);
  }

  @Override
  public void getStatus(PathRequest request, StreamObserver<FileStatus> call) {
    Replies.now(call, () -> queries.status(request, Caller.user()));
  }

  @Override
  public void list(ListRequest request, StreamObserver<ListResponse> call) {
    User user = Caller.user();
    BooleanSupplier callerHasGone = Caller.hasGone();
    Replies.on(
        listings,
        call,
        () -> {
          // Otherwise callers that give up and ask again could keep the threads behind for good.
          if (callerHasGone.getAsBoolean()) {
            throw new EbbException(UNREACHABLE, "The caller has gone.");
          }
          return queries.list(request, user);
        });
  }

  @Override
  public void summarize(PathRequest request, StreamObserver<TreeSummary> call) {
    SlicedReply.start(
        store, slowReads, call, () -> new TreeTotals(EbbPath.of(request.getPath()), Caller.user()));
  }

  @Override
  public void getRights(PathRequest request, StreamObserver<Rights> call) {
    Replies.now(call, () -> queries.rights(request, Caller.user()));
  }

  @Override
  public void getCapacity(Empty request, StreamObserver<Capacity> call) {
    Replies.now(call, blocks::capacity);
  }

  @Override
  public void locate(LocateRequest request, StreamObserver<LocateResponse> call) {
    Replies.later(call, () -> locateHereOrAtPeer(request));
  }

  private CompletableFuture<LocateResponse> locateHereOrAtPeer(LocateRequest request)
      throws EbbException {
    if (Caller.principal().role() == Access.Role.MIRROR_WORKER) {
      return withTokens(store.read(rows -> versions.locateOwed(rows, request)));
    }

    User user = Caller.user();
    if (!request.getPeer().isEmpty()) {
      return peerReads.locate(
          request,
          user,
          new EbbException(NOT_FOUND, "The site that served it no longer does; open it again."));
    }
    try {
      return withTokens(
          request.getVersionId().isEmpty()
              ? queries.locate(request, user)
              : store.read(rows -> versions.locate(rows, request, user)));
    } catch (EbbException e) {
      if (e.code() == NOT_FOUND && request.getOrFromPeer() && !request.hasInode()) {
        return peerReads.locate(request, user, e);
      }
      throw e;
    }
  }

  private CompletableFuture<LocateResponse> withTokens(LocateResponse located) {
    return CompletableFuture.completedFuture(tokens.forReader(located));
  }

  @Override
  public void mkdir(MkdirRequest request, StreamObserver<Empty> call) {
    Replies.later(call, () -> mutations.mkdir(request, Caller.user()));
  }

  @Override
  public void rename(RenameRequest request, StreamObserver<Empty> call) {
    Replies.later(call, () -> mutations.rename(request, Caller.user()));
  }

  @Override
  public void delete(DeleteRequest request, StreamObserver<Empty> call) {
    Replies.later(call, () -> mutations.delete(request, Caller.user()));
  }

  @Override
  public void setAttributes(SetAttributesRequest request, StreamObserver<Empty> call) {
    Replies.later(call, () -> mutations.setAttributes(request, Caller.user()));
  }

  @Override
  public void create(CreateRequest request, StreamObserver<CreateResponse> call) {
    Replies.later(call, () -> mutations.create(request, Caller.user(), Caller.host()));
  }

  @Override
  public void append(AppendRequest request, StreamObserver<CreateResponse> call) {
    Replies.later(call, () -> mutations.append(request, Caller.user(), Caller.host()));
  }

  @Override
  public void offerVersion(OfferRequest request, StreamObserver<OfferResponse> call) {
    String tokenId = Caller.principal().tokenId();
    Replies.later(call, () -> mutations.offer(request, Caller.user(), tokenId, Caller.host()));
  }

  @Override
  public void truncate(TruncateRequest request, StreamObserver<Empty> call) {
    Replies.later(call, () -> mutations.truncate(request, Caller.user()));
  }

  @Override
  public void concat(ConcatRequest request, StreamObserver<Empty> call) {
    Replies.later(call, () -> mutations.concat(request, Caller.user()));
  }

  @Override
  public void recoverLease(RecoverLeaseRequest request, StreamObserver<FileStatus> call) {
    Replies.later(call, () -> mutations.recoverLease(request, Caller.user()));
  }

  @Override
  public void checkLease(CheckLeaseRequest request, StreamObserver<Empty> call) {
    Replies.now(call, () -> queries.checkLease(request, Caller.user()));
  }

  @Override
  public void addBlock(AddBlockRequest request, StreamObserver<AddBlockResponse> call) {
    Replies.later(
        call, () -> mutations.addBlock(request, Caller.user()).thenApply(tokens::forWriter));
  }

  @Override
  public void sealBlock(SealBlockRequest request, StreamObserver<SealBlockResponse> call) {
    Replies.later(call, () -> mutations.sealBlock(request, Caller.user()));
  }

  @Override
  public void complete(CompleteRequest request, StreamObserver<CompleteResponse> call) {
    Replies.later(call, () -> mutations.complete(request, Caller.user(), dispatcher::awaitShipped));
  }

  @Override
  public void abort(AbortRequest request, StreamObserver<Empty> call) {
    Replies.later(call, () -> mutations.abort(request, Caller.user()));
  }

  @Override
  public void renewLease(RenewLeaseRequest request, StreamObserver<Empty> call) {
    Replies.now(
        call,
        () -> {
          leases.renew(Caller.user(), request.getClient());
          return Empty.getDefaultInstance();
        });
  }
}
