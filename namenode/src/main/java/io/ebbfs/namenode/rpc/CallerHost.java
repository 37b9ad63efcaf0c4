package io.ebbfs.namenode.rpc;

import io.grpc.BindableService;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/** Lets a service's methods see the address that their call came from. */
public final class CallerHost implements ServerInterceptor {
  private static final Context.Key<SocketAddress> CALLER = Context.key("caller");

  private CallerHost() {}

  public static BindableService shownTo(BindableService service) {
    return () -> ServerInterceptors.intercept(service, new CallerHost());
  }

  static String current() {
    return CALLER.get() instanceof InetSocketAddress caller ? caller.getHostString() : "unknown";
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    SocketAddress caller = call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR);
    return Contexts.interceptCall(Context.current().withValue(CALLER, caller), call, headers, next);
  }
}
