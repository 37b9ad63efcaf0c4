package io.ebbfs.namenode.rpc;

import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.namenode.editlog.Operation;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.mirroring.BucketAdmin;
import io.ebbfs.namenode.namespace.FirstAnswers;
import io.ebbfs.namenode.namespace.User;
import io.ebbfs.namenode.namespace.VersionEdits;
import io.ebbfs.namenode.namespace.VersionList;
import io.ebbfs.proto.Access;
import io.ebbfs.proto.BucketList;
import io.ebbfs.proto.BucketServiceGrpc;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.CreateBucketRequest;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.LabelVersionRequest;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.PathRequest;
import io.ebbfs.proto.PurgeRequest;
import io.ebbfs.proto.RestoreRequest;
import io.ebbfs.proto.SetLifecycleRequest;
import io.ebbfs.proto.VersionPage;
import io.ebbfs.proto.VersionStatus;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Executor;

/** Calls on buckets and their versions. */
public final class BucketRpc extends BucketServiceGrpc.BucketServiceImplBase {
  private final RowStore store;
  private final FirstAnswers answers;
  private final Executor listings;

  public BucketRpc(RowStore store, FirstAnswers answers, Executor listings) {
    this.store = store;
    this.answers = answers;
    this.listings = listings;
  }

  @Override
  public void createBucket(CreateBucketRequest request, StreamObserver<Outcome> call) {
    User user = Caller.user();
    String who = Caller.who();
    once(
        call,
        request.getCall(),
        request,
        Outcome.parser(),
        tx -> BucketAdmin.create(tx, request, user, who));
  }

  @Override
  public void listBuckets(Empty request, StreamObserver<BucketList> call) {
    User user = Caller.principal().role() == Access.Role.USER ? Caller.user() : User.SYSTEM;
    Replies.on(listings, call, () -> store.read(rows -> BucketAdmin.list(rows, user)));
  }

  @Override
  public void setLifecycle(SetLifecycleRequest request, StreamObserver<Outcome> call) {
    String who = Caller.who();
    once(
        call,
        request.getCall(),
        request,
        Outcome.parser(),
        tx -> BucketAdmin.setLifecycle(tx, request, who));
  }

  @Override
  public void listVersions(PathRequest request, StreamObserver<VersionPage> call) {
    SlicedReply.start(
        store, listings, call, () -> new VersionList(request.getPath(), Caller.user()));
  }

  @Override
  public void restoreVersion(RestoreRequest request, StreamObserver<VersionStatus> call) {
    User user = Caller.user();
    once(
        call,
        request.getCall(),
        request,
        VersionStatus.parser(),
        tx -> VersionEdits.restore(tx, request, user));
  }

  @Override
  public void purgeVersion(PurgeRequest request, StreamObserver<Outcome> call) {
    User user = Caller.user();
    once(
        call,
        request.getCall(),
        request,
        Outcome.parser(),
        tx -> VersionEdits.purge(tx, request, user));
  }

  @Override
  public void labelVersion(LabelVersionRequest request, StreamObserver<VersionStatus> call) {
    User user = Caller.user();
    once(
        call,
        request.getCall(),
        request,
        VersionStatus.parser(),
        tx -> VersionEdits.label(tx, request, user));
  }

  private <T extends Message> void once(
      StreamObserver<T> call,
      CallId id,
      Message request,
      Parser<T> responses,
      Operation<T> operation) {
    Replies.later(call, () -> answers.once(id, request, Caller.user(), responses, operation));
  }
}
