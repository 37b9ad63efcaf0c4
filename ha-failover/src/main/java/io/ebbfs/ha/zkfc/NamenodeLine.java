package io.ebbfs.ha.zkfc;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.Credential;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.HaServiceGrpc;
import io.ebbfs.proto.RoleChange;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.ZkfcStatus;
import io.grpc.CallOptions;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** A connection to one namenode's HaService, which is made anew as soon as it has failed. */
final class NamenodeLine implements AutoCloseable {
  private final Network network;
  private final Credential credential;
  private final NamenodeAddress namenode;
  private ManagedChannel channel;
  private boolean closed;

  NamenodeLine(Network network, Credential credential, NamenodeAddress namenode)
      throws EbbException {
    this.credential = credential;
    this.network = network;
    this.namenode = namenode;
    this.channel = network.channel(namenode.address(), credential);
  }

  NamenodeAddress namenode() {
    return namenode;
  }

  RoleStatus getRole(Duration timeout) throws EbbException {
    return await(call(HaServiceGrpc.getGetRoleMethod(), Empty.getDefaultInstance(), timeout));
  }

  RoleStatus checkHealth(boolean inElection, Duration timeout) throws EbbException {
    ZkfcStatus zkfc = ZkfcStatus.newBuilder().setInElection(inElection).build();
    return await(call(HaServiceGrpc.getCheckHealthMethod(), zkfc, timeout));
  }

  void watchRole(StreamObserver<RoleStatus> watcher) throws EbbException {
    HaServiceGrpc.newStub(channel()).watchRole(Empty.getDefaultInstance(), watcher);
  }

  Future<RoleStatus> becomeActive(String reason, Duration timeout) throws EbbException {
    return call(HaServiceGrpc.getBecomeActiveMethod(), change(reason), timeout);
  }

  void becomeStandby(String reason, Duration timeout) throws EbbException {
    await(call(HaServiceGrpc.getBecomeStandbyMethod(), change(reason), timeout));
  }

  RoleStatus await(Future<RoleStatus> reply) throws EbbException {
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(reply));
    } catch (ExecutionException e) {
      throw RpcErrors.fromStatus(e, namenode.id() + " at " + namenode.address());
    }
  }

  private static RoleChange change(String reason) {
    return RoleChange.newBuilder().setReason(reason).build();
  }

  private <Q> Future<RoleStatus> call(
      MethodDescriptor<Q, RoleStatus> method, Q request, Duration timeout) throws EbbException {
    return ClientCalls.futureUnaryCall(
        channel().newCall(method, CallOptions.DEFAULT.withDeadlineAfter(timeout)), request);
  }

  /** After a failure gRPC refuses calls until its own backoff ends, which grows to minutes. */
  private synchronized ManagedChannel channel() throws EbbException {
    if (!closed && channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      channel.shutdownNow();
      channel = network.channel(namenode.address(), credential);
    }
    return channel;
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** Also fails the calls that are under way. Any thread may call it. */
  @Override
  public synchronized void close() {
    closed = true;
    channel.shutdownNow();
  }
}
