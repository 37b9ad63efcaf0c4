package io.ebbfs.common.rpc;

import static io.ebbfs.common.config.Settings.CALLS_PER_CONNECTION;
import static io.ebbfs.common.config.Settings.CONNECTIONS_PER_ADDRESS;
import static io.ebbfs.proto.ErrorCode.LIMIT_EXCEEDED;
import static io.ebbfs.proto.ErrorCode.VERSION_MISMATCH;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Audit;
import io.grpc.Attributes;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerTransportFilter;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Turns a call away, in words, if it is of another protocol version or its client has too much
 * open. It comes before any check of credentials.
 */
final class Doorman extends ServerTransportFilter implements ServerInterceptor {
  private static final class Connection {
    final String origin;
    final AtomicInteger calls = new AtomicInteger();
    volatile boolean seated;

    Connection(String origin) {
      this.origin = origin;
    }
  }

  private static final Attributes.Key<Connection> CONNECTION = Attributes.Key.create("connection");

  private final Multiset<String> seats = HashMultiset.create();
  private final int mostCalls;
  private final int mostConnections;

  Doorman(Config config) {
    this.mostCalls = config.get(CALLS_PER_CONNECTION);
    this.mostConnections = config.get(CONNECTIONS_PER_ADDRESS);
  }

  @Override
  public Attributes transportReady(Attributes transport) {
    return transport.toBuilder().set(CONNECTION, new Connection(Headers.origin(transport))).build();
  }

  /** A connection that never became ready has no attributes. */
  @Override
  public synchronized void transportTerminated(@Nullable Attributes transport) {
    Connection connection = transport == null ? null : transport.get(CONNECTION);
    if (connection != null && connection.seated) {
      seats.remove(connection.origin);
    }
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    Connection connection = requireNonNull(call.getAttributes().get(CONNECTION));
    try {
      checkVersion(headers.get(Headers.PROTOCOL));
      if (!connection.seated) {
        seat(connection);
      }
      checkCalls(connection);
    } catch (EbbException e) {
      Audit.refused(null, connection.origin, call.getMethodDescriptor().getFullMethodName(), e);
      return RpcErrors.refuse(call, e);
    }
    connection.calls.incrementAndGet();
    // The context ends once the answer has left, so one that is not read goes on counting.
    Context.current().addListener(ended -> connection.calls.decrementAndGet(), Runnable::run);
    return next.startCall(call, headers);
  }

  private static void checkVersion(@Nullable String version) throws EbbException {
    if (version != null && !version.equals(Headers.PROTOCOL_VERSION)) {
      throw new EbbException(
          VERSION_MISMATCH,
          "The caller speaks version %s of Ebb's protocol, and the server version %s; upgrade the"
              + " older one.",
          Ascii.truncate(version, 20, "..."),
          Headers.PROTOCOL_VERSION);
    }
  }

  /** One that is refused tries again with its next call. */
  private synchronized void seat(Connection connection) throws EbbException {
    if (seats.count(connection.origin) >= mostConnections) {
      throw new EbbException(
          LIMIT_EXCEEDED,
          "%s has %d connections to this server, which is the limit; have threads share a client,"
              + " or raise %s.",
          connection.origin,
          mostConnections,
          CONNECTIONS_PER_ADDRESS.key());
    }
    seats.add(connection.origin);
    connection.seated = true;
  }

  private void checkCalls(Connection connection) throws EbbException {
    if (connection.calls.get() >= mostCalls) {
      throw tooManyCalls(mostCalls);
    }
  }

  /** The count of all the calls that are open on this one's connection. */
  static AtomicInteger openCallsBeside(ServerCall<?, ?> call) {
    return requireNonNull(call.getAttributes().get(CONNECTION)).calls;
  }

  static EbbException tooManyCalls(int mostCalls) {
    return new EbbException(
        LIMIT_EXCEEDED,
        "This client has %d calls and streams open on this server, which is the limit; close"
            + " some, or raise %s.",
        mostCalls,
        CALLS_PER_CONNECTION.key());
  }
}
