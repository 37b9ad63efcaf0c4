package io.ebbfs.namenode.rpc;

import io.ebbfs.common.rpc.Replies;
import io.ebbfs.namenode.status.ClusterStatus;
import io.ebbfs.proto.DrainServiceGrpc;
import io.ebbfs.proto.DrainsRequest;
import io.ebbfs.proto.DrainsResponse;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Executor;

/** Operators' calls about drains. They run on threads of their own, off the path of clients. */
public final class DrainRpc extends DrainServiceGrpc.DrainServiceImplBase {
  private final ClusterStatus status;
  private final Executor threads;

  public DrainRpc(ClusterStatus status, Executor threads) {
    this.status = status;
    this.threads = threads;
  }

  @Override
  public void getDrains(DrainsRequest request, StreamObserver<DrainsResponse> call) {
    Replies.on(threads, call, () -> status.drains(request.getTargetsList()));
  }
}
