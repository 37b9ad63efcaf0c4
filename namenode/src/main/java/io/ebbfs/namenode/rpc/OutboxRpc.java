package io.ebbfs.namenode.rpc;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.namenode.mirroring.Dispatcher;
import io.ebbfs.proto.OutboxServiceGrpc;
import io.ebbfs.proto.Work;
import io.ebbfs.proto.WorkRequest;
import io.grpc.stub.StreamObserver;

/** The call of mirror workers. */
public final class OutboxRpc extends OutboxServiceGrpc.OutboxServiceImplBase {

  private final Dispatcher dispatcher;

  public OutboxRpc(Dispatcher dispatcher) {

    this.dispatcher = dispatcher;
  }

  @Override
  public void takeWork(WorkRequest request, StreamObserver<Work> call) {
    Replies.later(
        call,
        () -> {
          if (request.getWorker().isEmpty()) {
            throw new EbbException(INVALID_ARGUMENT, "A worker needs an id.");
          }
          return dispatcher.takeWork(request, Caller.hasGone());
        });
  }
}
