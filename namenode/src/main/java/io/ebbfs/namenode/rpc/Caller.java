package io.ebbfs.namenode.rpc;

import io.ebbfs.common.rpc.Headers;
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
import java.util.Objects;
import java.util.function.BooleanSupplier;

/** Lets a service's methods see who called, and from where. */
public final class Caller implements ServerInterceptor {
  private static final Context.Key<SocketAddress> ADDRESS = Context.key("caller");
  private static final Context.Key<String> USER = Context.key("user");

  private Caller() {}

  public static BindableService shownTo(BindableService service) {
    return () -> ServerInterceptors.intercept(service, new Caller());
  }

  static String host() {
    return ADDRESS.get() instanceof InetSocketAddress caller ? caller.getHostString() : "unknown";
  }

  /** As "user@address". The user is whoever the client says that it is. */
  static String who() {
    return Objects.requireNonNullElse(USER.get(), "unknown") + "@" + host();
  }

  /** Tells any thread whether the call has been cancelled, or its deadline has passed. */
  static BooleanSupplier hasGone() {
    return Context.current()::isCancelled;
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    SocketAddress caller = call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR);
    Context context =
        Context.current().withValues(ADDRESS, caller, USER, headers.get(Headers.USER));
    return Contexts.interceptCall(context, call, headers, next);
  }
}
