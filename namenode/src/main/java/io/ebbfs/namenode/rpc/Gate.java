package io.ebbfs.namenode.rpc;

import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.Audit;
import io.ebbfs.common.security.Authenticator;
import io.ebbfs.common.security.Principal;
import io.ebbfs.proto.Access;
import io.ebbfs.proto.Access.Role;
import io.ebbfs.proto.AccessProto;
import io.grpc.BindableService;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.protobuf.ProtoMethodDescriptorSupplier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Admits a call only with a token whose role the method's {@code access} option lists. */
public final class Gate implements ServerInterceptor {
  private final Authenticator tokens;
  private final Map<MethodDescriptor<?, ?>, Access> rules = new ConcurrentHashMap<>();
  private final Set<AdmittedCall<?, ?>> streams = ConcurrentHashMap.newKeySet();

  public Gate(Authenticator tokens) {
    this.tokens = tokens;
  }

  public BindableService guard(BindableService service) {
    return () -> ServerInterceptors.intercept(service, this);
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    MethodDescriptor<Q, R> method = call.getMethodDescriptor();
    Access rule = rules.computeIfAbsent(method, Gate::ruleOf);
    String origin = relayedFor(headers).orElseGet(() -> Headers.origin(call));
    String token;
    Principal principal = null;
    try {
      token = Headers.tokenIn(headers.get(Headers.AUTHORIZATION));
      principal = tokens.authenticate(token);
      checkRole(principal, rule);
    } catch (EbbException e) {
      Audit.refused(principal, origin, method.getFullMethodName(), e);
      return RpcErrors.refuse(call, e);
    }
    Pass pass = new Pass(token, principal, origin);
    AdmittedCall<Q, R> admitted = new AdmittedCall<>(call, tokens, pass, rule.getAudited());
    Context context = Context.current().withValue(Caller.KEY, pass);
    ServerCall.Listener<Q> service = Contexts.interceptCall(context, admitted, headers, next);
    // A ZKFC takes the end of its stream for a sign of death, and can sign any token anyway.
    if (method.getType() == MethodDescriptor.MethodType.UNARY || principal.role() == Role.ZKFC) {
      return admitted.heardBy(service, () -> {});
    }
    streams.add(admitted);
    return admitted.heardBy(service, () -> streams.remove(admitted));
  }

  /** The HTTP client that a call is made for, if a namenode vouches for that. */
  private Optional<String> relayedFor(Metadata headers) {
    String voucher = headers.get(Headers.RELAYED_BY);
    try {
      return voucher != null && tokens.authenticate(voucher).role() == Role.NAMENODE
          ? Optional.ofNullable(headers.get(Headers.RELAYED_FOR))
          : Optional.empty();
    } catch (EbbException notVouchedFor) {
      // No refusal: the other namenode may sign with a key that has yet to be copied here.
      return Optional.empty();
    }
  }

  /** Ends the streams whose tokens have since expired, been revoked, or lost their key. */
  public void recheckStreams() {
    for (AdmittedCall<?, ?> stream : List.copyOf(streams)) {
      if (!stream.recheck()) {
        streams.remove(stream);
      }
    }
  }

  Stream<AdmittedCall<?, ?>> streams() {
    return streams.stream();
  }

  private static Access ruleOf(MethodDescriptor<?, ?> method) {
    return ((ProtoMethodDescriptorSupplier) requireNonNull(method.getSchemaDescriptor()))
        .getMethodDescriptor()
        .getOptions()
        .getExtension(AccessProto.access);
  }

  private static void checkRole(Principal principal, Access rule) throws EbbException {
    if (!rule.getRolesList().contains(principal.role())) {
      throw new EbbException(
          PERMISSION_DENIED,
          "Permission denied: %s has the role %s, and this needs a token with the role %s.",
          principal.user(),
          Principal.nameOf(principal.role()),
          rule.getRolesList().stream().map(Principal::nameOf).collect(joining(" or ")));
    }
  }
}
