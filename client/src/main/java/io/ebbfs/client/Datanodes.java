package io.ebbfs.client;

import com.google.common.cache.CacheBuilder;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ListenableFuture;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.proto.FramedRead;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.ReadBlockRequest;
import io.ebbfs.proto.ReplicaRef;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Calls datanodes with block tokens, and remembers for all of a client's streams which of them
 * failed lately.
 */
final class Datanodes {
  /** Long enough for the namenode to notice a silent node by itself. */
  private static final Duration SHUN_FOR = Duration.ofMinutes(1);

  private final Channels channels;
  private final Duration timeout;
  private final Set<String> shunned =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder().expireAfterWrite(SHUN_FOR).<String, Boolean>build().asMap());

  Datanodes(Channels channels, Duration timeout) {
    this.channels = channels;
    this.timeout = timeout;
  }

  static ReplicaRef replica(NodeAddress node, long blockId) {
    return ReplicaRef.newBuilder().setNodeId(node.getId()).setBlockId(blockId).build();
  }

  static String describe(NodeAddress node) {
    return "datanode " + node.getName() + " at " + address(node);
  }

  private static HostAndPort address(NodeAddress node) {
    return HostAndPort.fromParts(node.getHost(), node.getPort());
  }

  /** How long a datanode may be silent. */
  Duration timeout() {
    return timeout;
  }

  <Q, R> R call(
      NodeAddress node, String token, MethodDescriptor<Q, R> method, Q request, Duration deadline)
      throws EbbException {
    try {
      return ClientCalls.blockingUnaryCall(
          channel(node, token), method, CallOptions.DEFAULT.withDeadlineAfter(deadline), request);
    } catch (StatusRuntimeException e) {
      Waits.checkNotInterrupted();
      throw RpcErrors.fromStatus(e, describe(node));
    }
  }

  /** As {@link #call}, without waiting. The failure is gRPC's. */
  <Q, R> ListenableFuture<R> start(
      NodeAddress node, String token, MethodDescriptor<Q, R> method, Q request)
      throws EbbException {
    return ClientCalls.futureUnaryCall(
        channel(node, token).newCall(method, CallOptions.DEFAULT.withDeadlineAfter(timeout)),
        request);
  }

  <Q, R> StreamingCall<Q, R> stream(
      NodeAddress node, String token, MethodDescriptor<Q, R> method, int ahead)
      throws EbbException {
    return new StreamingCall<>(channel(node, token), method, describe(node), ahead);
  }

  PacketSource read(NodeAddress node, String token, ReadBlockRequest request, boolean sealed)
      throws EbbException {
    return sealed && node.getTransferPort() != 0
        ? new TransferPortRead(
            this,
            channels.transferPorts,
            node,
            FramedRead.newBuilder().setRequest(request).setToken(token).build())
        : new GrpcRead(this, node, token, request);
  }

  private Channel channel(NodeAddress node, String token) throws EbbException {
    return ClientInterceptors.intercept(channels.to(address(node)), Headers.showing(() -> token));
  }

  void shun(String nodeId) {
    shunned.add(nodeId);
  }

  Set<String> shunned() {
    return Set.copyOf(shunned);
  }

  /** The namenode's order, but with shunned nodes last. */
  List<NodeAddress> bestFirst(List<NodeAddress> nodes) {
    if (shunned.isEmpty()) {
      return nodes;
    }
    Set<String> last = shunned();
    return nodes.stream()
        .sorted(Comparator.comparing(node -> last.contains(node.getId())))
        .toList();
  }
}
