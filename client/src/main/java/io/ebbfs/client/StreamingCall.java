package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.text.Units;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A streaming call for one blocking thread, with a limit on silence rather than on total time. Any
 * thread may cancel it.
 */
final class StreamingCall<Q, R> {
  /** A reply, or the end of the call, which is an error if the status is not OK. */
  private record Event<R>(@Nullable R reply, Status status, Metadata trailers) {}

  private final ClientCall<Q, R> call;
  private final String peer;

  /** Bounded by flow control: a further reply is requested only when one is taken. */
  private final BlockingQueue<Event<R>> events = new LinkedBlockingQueue<>();

  /** Taken from the queue by {@link #awaitNews}. */
  private @Nullable Event<R> ahead;

  private boolean cancelled;

  StreamingCall(Channel channel, MethodDescriptor<Q, R> method, String peer, int repliesAhead) {
    this.peer = peer;
    this.call = channel.newCall(method, CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(R reply) {
            events.add(new Event<>(reply, Status.OK, new Metadata()));
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            events.add(new Event<>(null, status, trailers));
          }
        },
        new Metadata());
    call.request(repliesAhead);
  }

  /** Never blocks: the caller bounds what it has in flight. */
  synchronized void send(Q request) {
    if (!cancelled) {
      call.sendMessage(request);
    }
  }

  synchronized void sendLast(Q request) {
    if (!cancelled) {
      call.sendMessage(request);
      call.halfClose();
    }
  }

  /** Whether {@link #next} would return or throw without waiting. */
  boolean hasNews() {
    return ahead != null || !events.isEmpty();
  }

  /** As {@link #hasNews}, but waits for at most so long. */
  boolean awaitNews(Duration time) throws EbbException {
    try {
      if (ahead == null) {
        ahead = events.poll(time.toNanos(), TimeUnit.NANOSECONDS);
      }
      return ahead != null;
    } catch (InterruptedException e) {
      throw Waits.endedBy(e);
    }
  }

  EbbException silentFor(Duration time) {
    return new EbbException(UNREACHABLE, "No answer came from %s in %s.", peer, Units.time(time));
  }

  /** The next reply, or null if the server ended the call without an error. */
  @Nullable R next(Duration timeout) throws EbbException {
    Event<R> event = awaitNews(timeout) ? ahead : null;
    ahead = null;
    if (event == null) {
      throw silentFor(timeout);
    }
    if (!event.status().isOk()) {
      throw RpcErrors.fromStatus(event.status().asException(event.trailers()), peer);
    }
    call.request(1);
    return event.reply();
  }

  synchronized void cancel() {
    cancelled = true;
    call.cancel("the client gave the call up", null);
  }
}
