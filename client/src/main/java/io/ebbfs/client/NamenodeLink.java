package io.ebbfs.client;

import static io.ebbfs.common.config.Settings.CLIENT_RETRY_FOR;
import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.common.config.Settings.SOCKET_TIMEOUT;
import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.proto.CallId;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls the namenode, sending the very same request again for as long as that may help. */
final class NamenodeLink {
  /** For calls whose work grows with a tree. */
  static final Duration LONG_DEADLINE = Duration.ofMinutes(10);

  /** A namenode that was never there is most likely not started, or its address is wrong. */
  private static final Duration FIRST_CONTACT = Duration.ofMillis(1500);

  private static final Duration PROBE_INTERVAL = Duration.ofSeconds(1);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(5);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);

  @FunctionalInterface
  interface Attempt<R> {
    R run() throws EbbException;
  }

  private record Opened<Q, R>(StreamingCall<Q, R> call, @Nullable R first) {}

  private final Channels channels;
  private final HostAndPort address;
  private final String peer;
  private final Duration timeout;
  private final Duration retryFor;
  private final Duration retryFirstContactFor;
  private final String clientId = "pid" + ProcessHandle.current().pid() + "-" + UUID.randomUUID();
  private final AtomicLong calls = new AtomicLong();
  private volatile boolean hasAnswered;

  NamenodeLink(Channels channels, Config config) {
    this.channels = channels;
    this.address = config.get(NAMENODE_ADDRESS);
    this.peer = "the namenode at " + address;
    this.timeout = config.get(SOCKET_TIMEOUT);
    this.retryFor = config.get(CLIENT_RETRY_FOR);
    this.retryFirstContactFor = config.isSet(CLIENT_RETRY_FOR) ? retryFor : FIRST_CONTACT;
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
    return call(method, request, timeout);
  }

  <Q, R> R call(MethodDescriptor<Q, R> method, Q request, Duration deadline) throws EbbException {
    return retry(() -> callOnce(method, request, deadline));
  }

  /** For a caller with another way on: a refusal that names a time to retry is not waited out. */
  <Q, R> R callUnlessPutOff(MethodDescriptor<Q, R> method, Q request) throws EbbException {
    return retry(() -> callOnce(method, request, timeout), Duration.ZERO);
  }

  <Q, R> R callOnce(MethodDescriptor<Q, R> method, Q request, Duration deadline)
      throws EbbException {
    try {
      return ClientCalls.blockingUnaryCall(
          channels.to(address), method, CallOptions.DEFAULT.withDeadlineAfter(deadline), request);
    } catch (StatusRuntimeException e) {
      Waits.checkNotInterrupted();
      throw RpcErrors.fromStatus(e, peer);
    }
  }

  /** A call without a deadline, which is given up only when {@code probe} fails meanwhile. */
  <Q, R> R callWhile(Attempt<?> probe, MethodDescriptor<Q, R> method, Q request)
      throws EbbException {
    return retry(
        () -> {
          Future<R> reply =
              ClientCalls.futureUnaryCall(
                  channels.to(address).newCall(method, CallOptions.DEFAULT), request);
          try {
            return await(reply, probe);
          } finally {
            reply.cancel(true);
          }
        });
  }

  private <R> R await(Future<R> reply, Attempt<?> probe) throws EbbException {
    while (true) {
      try {
        return reply.get(PROBE_INTERVAL.toNanos(), TimeUnit.NANOSECONDS);
      } catch (TimeoutException e) {
        probe.run();
      } catch (ExecutionException e) {
        throw RpcErrors.fromStatus(e, peer);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw Waits.interrupted().causedBy(e);
      }
    }
  }

  /** Retried only until the first reply, so that {@code replies} sees nothing twice. */
  <Q, R> void stream(MethodDescriptor<Q, R> method, Q request, Consumer<R> replies)
      throws EbbException {
    Opened<Q, R> opened = retry(() -> open(method, request));
    try {
      for (R reply = opened.first(); reply != null; reply = opened.call().next(timeout)) {
        replies.accept(reply);
      }
    } finally {
      opened.call().cancel();
    }
  }

  private <Q, R> Opened<Q, R> open(MethodDescriptor<Q, R> method, Q request) throws EbbException {
    StreamingCall<Q, R> call = new StreamingCall<>(channels.to(address), method, peer, 2);
    call.sendLast(request);
    try {
      return new Opened<>(call, call.next(timeout));
    } catch (EbbException e) {
      call.cancel();
      throw e;
    }
  }

  private <R> R retry(Attempt<R> attempt) throws EbbException {
    return retry(attempt, retryFor);
  }

  /** A time to retry is waited for only if it comes within {@code putOffFor} of the first try. */
  private <R> R retry(Attempt<R> attempt, Duration putOffFor) throws EbbException {
    Stopwatch trying = Stopwatch.createStarted();
    Duration excused = Duration.ZERO;
    Duration pause = FIRST_PAUSE;
    while (true) {
      Duration began = trying.elapsed();
      try {
        R reply = attempt.run();
        hasAnswered = true;
        return reply;
      } catch (EbbException e) {
        if (e.code() != UNREACHABLE) {
          hasAnswered = true;
        }
        if (!e.isRetryable()) {
          throw e;
        }
        Optional<Duration> asked = e.retryAfter();
        if (asked.isPresent()
            && trying.elapsed().minus(excused).plus(asked.get()).compareTo(putOffFor) >= 0) {
          throw e;
        }
        Waits.pause(asked.orElse(pause));
        pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
        // Judged last, so that a process that was stopped repeats no call whose answer is
        // forgotten.
        Duration patience = hasAnswered ? retryFor : retryFirstContactFor;
        if (e.code() == IN_PROGRESS) {
          excused = excused.plus(trying.elapsed().minus(began));
        } else if (trying.elapsed().minus(excused).compareTo(patience) >= 0) {
          throw e.code() == UNREACHABLE ? withNextStep(e) : e;
        }
      }
    }
  }

  private EbbException withNextStep(EbbException silence) {
    String step =
        hasAnswered
            ? "check that it is running, or raise " + CLIENT_RETRY_FOR.key() + " to wait longer"
            : "start it (a local one with 'ebb cluster start'), or check " + NAMENODE_ADDRESS.key();
    return new EbbException(UNREACHABLE, "%s; %s.", Clauses.of(silence), step).causedBy(silence);
  }
}
