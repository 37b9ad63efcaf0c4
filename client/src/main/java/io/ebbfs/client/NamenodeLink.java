package io.ebbfs.client;

import static io.ebbfs.common.config.Settings.CLIENT_RETRY_FOR;
import static io.ebbfs.common.config.Settings.SOCKET_TIMEOUT;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import com.google.protobuf.Message;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.proto.AdminServiceGrpc;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.PathRequest;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Calls the active namenode, sending the very same request again for as long as that may help. */
final class NamenodeLink {
  private static final Duration LONG_DEADLINE = Duration.ofMinutes(10);
  private static final Duration PROBE_INTERVAL = Duration.ofSeconds(1);

  private record Opened<Q, R>(Namenode namenode, StreamingCall<Q, R> call, @Nullable R first) {}

  private final Channels channels;
  private final @Nullable NamenodePair pair;
  private final Predicate<MethodDescriptor<?, ?>> batched;
  private final Retries retries;
  private final Duration timeout;
  private final Duration retryFor;
  private final String clientId = "pid" + ProcessHandle.current().pid() + "-" + UUID.randomUUID();
  private final AtomicLong calls = new AtomicLong();

  /** For a client of files, whose many short calls share a stream. */
  static NamenodeLink batching(Channels channels, Config config) {
    Set<MethodDescriptor<?, ?>> files =
        Set.copyOf(FileServiceGrpc.getServiceDescriptor().getMethods());
    return new NamenodeLink(channels, config, files::contains);
  }

  /** Each call has a stream of its own, so each can be on behalf of someone else. */
  static NamenodeLink callByCall(Channels channels, Config config) {
    return new NamenodeLink(channels, config, method -> false);
  }

  private NamenodeLink(
      Channels channels, Config config, Predicate<MethodDescriptor<?, ?>> batched) {
    this.batched = batched;
    List<NamenodeAddress> namenodes = NamenodeAddress.all(config);
    Namenode first = Namenode.at(namenodes.get(0));
    this.channels = channels;
    this.pair =
        namenodes.size() == 1
            ? null
            : new NamenodePair(channels, first, Namenode.at(namenodes.get(1)));
    this.retries = new Retries(config, first, pair);
    this.timeout = config.get(SOCKET_TIMEOUT);
    this.retryFor = config.get(CLIENT_RETRY_FOR);
  }

  static PathRequest about(EbbPath path) {
    return PathRequest.newBuilder().setPath(path.toString()).build();
  }

  String clientId() {
    return clientId;
  }

  CallId nextCallId() {
    return CallId.newBuilder()
        .setClient(clientId)
        .setNumber(calls.incrementAndGet())
        .setRetryForMillis(retryFor.toMillis())
        .build();
  }

  <Q, R> R call(MethodDescriptor<Q, R> method, Q request) throws EbbException {
    return retries.persist(namenode -> send(namenode, method, request, timeout));
  }

  /** For a caller with another way on: a refusal that names a time to retry is not waited out. */
  <Q, R> R callUnlessPutOff(MethodDescriptor<Q, R> method, Q request) throws EbbException {
    return retries.persist(namenode -> send(namenode, method, request, timeout), Duration.ZERO);
  }

  /** Tries each namenode at most once. */
  <Q, R> R callOnce(MethodDescriptor<Q, R> method, Q request, Duration deadline)
      throws EbbException {
    return retries.once(namenode -> send(namenode, method, request, deadline));
  }

  /** For a read whose work grows with a tree. */
  <Q, R> R readTree(MethodDescriptor<Q, R> method, Q request) throws EbbException {
    return retries.persistAtLength(namenode -> sendAlone(namenode, method, request, LONG_DEADLINE));
  }

  /** For work that grows with the blocks: it may take as long as the namenode keeps answering. */
  <Q, R> R callAtLength(MethodDescriptor<Q, R> method, Q request) throws EbbException {
    Empty probe = Empty.getDefaultInstance();
    return retries.persistAtLength(
        namenode -> {
          Future<R> reply = start(namenode, method, request, CallOptions.DEFAULT);
          try {
            while (!Waits.isDoneWithin(reply, PROBE_INTERVAL)) {
              send(namenode, AdminServiceGrpc.getGetSafeModeMethod(), probe, timeout);
            }
            return Waits.replyOf(reply, namenode.peer());
          } finally {
            reply.cancel(true);
          }
        });
  }

  private <Q, R> R send(
      Namenode namenode, MethodDescriptor<Q, R> method, Q request, Duration deadline)
      throws EbbException {
    if (!batched.test(method) || !CallBatcher.fits((Message) request)) {
      return sendAlone(namenode, method, request, deadline);
    }
    try (CallBatcher.Pending<R> call = channels.startInBatch(namenode, method, request)) {
      return call.reply(
          pair == null
              ? call.isDoneWithin(deadline)
              : pair.await(namenode, deadline, call::isDoneWithin));
    }
  }

  private <Q, R> R sendAlone(
      Namenode namenode, MethodDescriptor<Q, R> method, Q request, Duration deadline)
      throws EbbException {
    CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(deadline);
    if (pair == null) {
      try {
        return ClientCalls.blockingUnaryCall(
            channels.toNamenode(namenode.address()), method, options, request);
      } catch (StatusRuntimeException e) {
        Waits.checkNotInterrupted();
        throw RpcErrors.fromStatus(e, namenode.peer());
      }
    }
    Future<R> reply = start(namenode, method, request, options);
    try {
      // If no answer comes, the call's own deadline ends it.
      pair.await(namenode, deadline, time -> Waits.isDoneWithin(reply, time));
      return Waits.replyOf(reply, namenode.peer());
    } finally {
      reply.cancel(true);
    }
  }

  private <Q, R> Future<R> start(
      Namenode namenode, MethodDescriptor<Q, R> method, Q request, CallOptions options)
      throws EbbException {
    return ClientCalls.futureUnaryCall(
        channels.toNamenode(namenode.address()).newCall(method, options), request);
  }

  /**
   * Retried only until the first reply that is not empty, so that {@code replies} sees nothing
   * twice, and no mixture of two namenodes' views.
   */
  <Q, R extends Message> void stream(MethodDescriptor<Q, R> method, Q request, Consumer<R> replies)
      throws EbbException {
    Opened<Q, R> opened = retries.persistAtLength(namenode -> open(namenode, method, request));
    try {
      for (R reply = opened.first();
          reply != null;
          reply = next(opened.namenode(), opened.call())) {
        replies.accept(reply);
      }
    } catch (EbbException e) {
      if (pair == null || !Namenode.turnedAway(e)) {
        throw e;
      }
      throw new EbbException(
              UNREACHABLE,
              "The answer is incomplete, as %s stopped serving partway (%s); ask again.",
              opened.namenode().id(),
              Clauses.of(e))
          .causedBy(e);
    } finally {
      opened.call().cancel();
    }
  }

  /** As {@link #stream}, item by item, for a receiver that may fail. */
  <Q, R extends Message, T> void receive(
      MethodDescriptor<Q, R> method, Q request, Function<R, List<T>> items, Receiver<T> each)
      throws IOException {
    try {
      stream(
          method,
          request,
          reply -> {
            try {
              for (T item : items.apply(reply)) {
                each.accept(item);
              }
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private <Q, R extends Message> Opened<Q, R> open(
      Namenode namenode, MethodDescriptor<Q, R> method, Q request) throws EbbException {
    StreamingCall<Q, R> call =
        new StreamingCall<>(channels.toNamenode(namenode.address()), method, namenode.peer(), 2);
    call.sendLast(request);
    try {
      R first = next(namenode, call);
      while (first != null && first.getSerializedSize() == 0) {
        first = next(namenode, call);
      }
      return new Opened<>(namenode, call, first);
    } catch (EbbException e) {
      call.cancel();
      throw e;
    }
  }

  private <Q, R> @Nullable R next(Namenode namenode, StreamingCall<Q, R> call) throws EbbException {
    if (pair != null && !pair.await(namenode, timeout, call::awaitNews)) {
      throw call.silentFor(timeout);
    }
    return call.next(timeout);
  }
}
