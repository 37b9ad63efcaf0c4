package io.ebbfs.datanode.pipeline;

import static io.ebbfs.proto.ErrorCode.LIMIT_EXCEEDED;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.BulkConnections;
import io.ebbfs.common.rpc.BulkMethods;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.Audit;
import io.ebbfs.common.security.BlockPermit;
import io.ebbfs.common.security.BlockVerifier;
import io.ebbfs.proto.BlockGrant.Mode;
import io.ebbfs.proto.DataServiceGrpc;
import io.grpc.BindableService;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCalls;
import java.util.Map;

/**
 * Admits a call to {@link DataService} only with a live block token of the method's mode, before
 * any message is read. The method then holds its request against the {@link Bearer}.
 */
public final class TokenGate implements ServerInterceptor {
  /** Over all its connections. Each call may hold a file, a buffer and reserved space. */
  private static final int MAX_CALLS_PER_ADDRESS = 2048;

  /** A method that is not here admits nobody. */
  private static final Map<MethodDescriptor<?, ?>, Mode> MODES =
      Map.of(
          DataServiceGrpc.getReadBlockMethod(),
          Mode.READ,
          DataServiceGrpc.getGetReplicaLengthMethod(),
          Mode.READ,
          DataServiceGrpc.getSuspectReplicaMethod(),
          Mode.READ,
          BulkMethods.WRITE_BLOCK,
          Mode.WRITE,
          DataServiceGrpc.getLocateReplicaMethod(),
          Mode.INSPECT);

  private final BlockVerifier tokens;
  private final BulkConnections bulk;
  private final Multiset<String> openCalls = ConcurrentHashMultiset.create();

  public TokenGate(BlockVerifier tokens, BulkConnections bulk) {
    this.bulk = bulk;
    this.tokens = tokens;
  }

  public BindableService guard(DataService service) {
    ServerServiceDefinition.Builder methods =
        ServerServiceDefinition.builder(DataServiceGrpc.SERVICE_NAME)
            .addMethod(
                BulkMethods.WRITE_BLOCK, ServerCalls.asyncBidiStreamingCall(service::writeBlock));
    service.bindService().getMethods().stream()
        .filter(
            method -> !method.getMethodDescriptor().equals(DataServiceGrpc.getWriteBlockMethod()))
        .forEach(methods::addMethod);
    return () -> ServerInterceptors.intercept(methods.build(), this);
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    MethodDescriptor<Q, R> method = call.getMethodDescriptor();
    String origin = Headers.origin(call);
    BlockPermit permit;
    try {
      permit = tokens.verify(Headers.tokenIn(headers.get(Headers.AUTHORIZATION)));
      permit.requireMode(MODES.getOrDefault(method, Mode.UNRECOGNIZED));
      count(origin);
    } catch (EbbException e) {
      Audit.refused(null, origin, method.getFullMethodName(), e);
      return RpcErrors.refuse(call, e);
    }
    if (method.equals(BulkMethods.WRITE_BLOCK)) {
      bulk.admit(call);
    }
    Bearer bearer = new Bearer(permit, origin, method.getFullMethodName());
    return Contexts.interceptCall(
        Context.current().withValue(Bearer.KEY, bearer), call, headers, next);
  }

  private void count(String origin) throws EbbException {
    if (openCalls.add(origin, 1) >= MAX_CALLS_PER_ADDRESS) {
      openCalls.remove(origin);
      throw new EbbException(
          LIMIT_EXCEEDED,
          "%s has %d reads and writes open on this datanode, which is the most; close some.",
          origin,
          MAX_CALLS_PER_ADDRESS);
    }
    // A call's context is cancelled however the call ends.
    Context.current().addListener(ended -> openCalls.remove(origin), Runnable::run);
  }
}
