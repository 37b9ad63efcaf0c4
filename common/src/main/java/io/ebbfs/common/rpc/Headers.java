package io.ebbfs.common.rpc;

import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;

import com.google.common.base.Ascii;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.security.Credential;
import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors.CheckedForwardingClientCall;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** What a call carries beside its request. */
public final class Headers {
  /** Of all the gRPC services together. It rises when an older peer would misread a message. */
  public static final String PROTOCOL_VERSION = "1";

  public static final Metadata.Key<String> PROTOCOL =
      Metadata.Key.of("ebb-protocol", Metadata.ASCII_STRING_MARSHALLER);
  public static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
  public static final Metadata.Key<String> RELAYED_FOR =
      Metadata.Key.of("ebb-relayed-for", Metadata.ASCII_STRING_MARSHALLER);
  public static final Metadata.Key<String> RELAYED_BY =
      Metadata.Key.of("ebb-relayed-by", Metadata.ASCII_STRING_MARSHALLER);

  private static final String BEARER = "Bearer ";

  private Headers() {}

  /** Has each call show a token. A call for which there is none fails unsent. */
  public static ClientInterceptor showing(Credential credential) {
    return new ClientInterceptor() {
      @Override
      public <Q, R> ClientCall<Q, R> interceptCall(
          MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        return new CheckedForwardingClientCall<>(next.newCall(method, options)) {
          @Override
          protected void checkedStart(Listener<R> replies, Metadata headers) {
            try {
              headers.put(AUTHORIZATION, BEARER + credential.token());
              credential
                  .relay()
                  .ifPresent(
                      relay -> {
                        headers.put(RELAYED_FOR, relay.address());
                        headers.put(RELAYED_BY, relay.voucher());
                      });
            } catch (EbbException e) {
              throw RpcErrors.toStatus(new EbbException(UNAUTHENTICATED, "%s", e.getMessage()));
            }
            delegate().start(replies, headers);
          }
        };
      }
    };
  }

  /** The token in the value of an Authorization header, of gRPC or HTTP. */
  public static String tokenIn(@Nullable String authorization) throws EbbException {
    if (authorization == null
        || authorization.length() <= BEARER.length()
        || !Ascii.equalsIgnoreCase(authorization.substring(0, BEARER.length()), BEARER)) {
      throw new EbbException(
          UNAUTHENTICATED, "This needs a token; send one as 'Authorization: Bearer TOKEN'.");
    }
    return authorization.substring(BEARER.length()).strip();
  }

  /** The IP address that a call comes from. */
  public static String origin(ServerCall<?, ?> call) {
    return origin(call.getAttributes());
  }

  static String origin(Attributes transport) {
    return transport.get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress at
        ? at.getHostString()
        : "unknown";
  }
}
