package io.ebbfs.namenode.rpc;

import io.ebbfs.common.rpc.Replies;
import io.ebbfs.namenode.events.Recorder;
import io.ebbfs.namenode.mirroring.MirrorAdmin;
import io.ebbfs.namenode.mirroring.MirrorStatuses;
import io.ebbfs.namenode.namespace.User;
import io.ebbfs.proto.AddMirrorRequest;
import io.ebbfs.proto.ChangeMirrorsRequest;
import io.ebbfs.proto.Grant;
import io.ebbfs.proto.GrantRequest;
import io.ebbfs.proto.MirrorList;
import io.ebbfs.proto.MirrorServiceGrpc;
import io.ebbfs.proto.MirrorsRequest;
import io.ebbfs.proto.Outcome;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Executor;

/** Operators' calls on mirrors. */
public final class MirrorRpc extends MirrorServiceGrpc.MirrorServiceImplBase {
  private final MirrorAdmin admin;
  private final MirrorStatuses statuses;
  private final Recorder events;
  private final Executor threads;

  public MirrorRpc(MirrorAdmin admin, MirrorStatuses statuses, Recorder events, Executor threads) {
    this.admin = admin;
    this.statuses = statuses;
    this.events = events;
    this.threads = threads;
  }

  @Override
  public void grantMirror(GrantRequest request, StreamObserver<Grant> call) {
    String who = Caller.who();
    Replies.on(threads, call, () -> admin.grant(request, who));
  }

  @Override
  public void addMirror(AddMirrorRequest request, StreamObserver<Outcome> call) {
    User user = Caller.user();
    String who = Caller.who();
    Replies.on(
        threads,
        call,
        () ->
            events.notingRefusal(
                who, "mirror add", request.getBucket(), () -> admin.add(request, user, who)));
  }

  @Override
  public void changeMirrors(ChangeMirrorsRequest request, StreamObserver<Outcome> call) {
    User user = Caller.user();
    String who = Caller.who();
    Replies.on(
        threads,
        call,
        () ->
            events.notingRefusal(
                who, "mirror", request.getBucket(), () -> admin.change(request, user, who)));
  }

  @Override
  public void getMirrors(MirrorsRequest request, StreamObserver<MirrorList> call) {
    Replies.on(threads, call, () -> statuses.get(request));
  }
}
