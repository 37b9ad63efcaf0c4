package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Messages;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.proto.AnswerBatch;
import io.ebbfs.proto.AnswerBatch.Answer;
import io.ebbfs.proto.BatchServiceGrpc;
import io.ebbfs.proto.CallBatch;
import io.ebbfs.proto.CallBatch.Call;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One stream to a namenode, which all of a client's threads share. The calls that they make while
 * its network thread is busy leave together. None waits for company.
 */
final class CallBatcher {
  private static final int BATCH_BYTES = 64 << 10;

  private final ClientCall<CallBatch, AnswerBatch> stream;
  private final Network network;
  private final String peer;
  private final AtomicLong tags = new AtomicLong();
  private final Map<Long, CompletableFuture<Answer>> unanswered = new ConcurrentHashMap<>();
  private final Queue<Call> unsent = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean sendIsDue = new AtomicBoolean();

  /** That of the stream's connection, once there is one. */
  private volatile @Nullable Executor thread;

  private volatile @Nullable EbbException end;
  private volatile boolean retired;
  private boolean cancelled;

  CallBatcher(Channel channel, Network network, String peer) {
    this.network = network;
    this.peer = peer;
    // The stream outlives whatever call of its own the first caller may be serving.
    Context callers = Context.ROOT.attach();
    try {
      stream = channel.newCall(BatchServiceGrpc.getExchangeMethod(), CallOptions.DEFAULT);
    } finally {
      Context.ROOT.detach(callers);
    }
    stream.start(new Answers(), new Metadata());
    stream.request(Integer.MAX_VALUE);
  }

  /** A request that is too large for the server would end the stream for every caller. */
  static boolean fits(MessageLite request) {
    return request.getSerializedSize() <= BATCH_BYTES;
  }

  boolean takesCalls() {
    return end == null && !retired;
  }

  <Q, R> Pending<R> start(MethodDescriptor<Q, R> method, Q request) {
    Call call =
        Call.newBuilder()
            .setTag(tags.incrementAndGet())
            .setMethod(requireNonNull(method.getBareMethodName()))
            .setRequest(((MessageLite) request).toByteString())
            .build();
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    unanswered.put(call.getTag(), answer);
    unsent.add(call);
    failIfEnded();
    sendSoon();
    return new Pending<>(method, call, answer);
  }

  /** Ends the stream once no call is waiting on it. */
  void retire() {
    retired = true;
    endIfUnused();
  }

  private void endIfUnused() {
    if (retired && unanswered.isEmpty()) {
      cancel();
    }
  }

  private synchronized void cancel() {
    cancelled = true;
    stream.cancel("the client has no more calls for this stream", null);
  }

  private void sendSoon() {
    Executor sender = thread;
    if (sender != null && end == null && !sendIsDue.getAndSet(true)) {
      sender.execute(this::send);
    }
  }

  /** What cannot leave yet stays here, where a caller that gives up can take it back. */
  private synchronized void send() {
    sendIsDue.set(false);
    while (!cancelled && !unsent.isEmpty() && stream.isReady()) {
      CallBatch.Builder batch = CallBatch.newBuilder();
      int bytes = 0;
      for (Call call; bytes < BATCH_BYTES && (call = unsent.poll()) != null; ) {
        bytes += call.getSerializedSize();
        batch.addCalls(call);
      }
      stream.sendMessage(batch.build());
    }
  }

  private void failIfEnded() {
    EbbException why = end;
    if (why != null) {
      unanswered.values().forEach(answer -> answer.completeExceptionally(why));
    }
  }

  private final class Answers extends ClientCall.Listener<AnswerBatch> {
    private boolean admitted;

    @Override
    public void onHeaders(Metadata headers) {
      admitted = true;
    }

    @Override
    public void onReady() {
      if (thread == null) {
        thread = network.currentLoop();
      }
      sendSoon();
    }

    @Override
    public void onMessage(AnswerBatch batch) {
      for (Answer answer : batch.getAnswersList()) {
        CompletableFuture<Answer> waiting = unanswered.get(answer.getTag());
        if (waiting != null) {
          waiting.complete(answer);
        }
      }
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      EbbException why = RpcErrors.fromStatus(status.asException(trailers), peer);
      // Cut off for its token, the stream refuses no call: they may have been done, and are sent
      // again with the token that there is now.
      boolean cutOff = status.isOk() || (admitted && why.code() == UNAUTHENTICATED);
      end = cutOff ? new EbbException(UNREACHABLE, "No answer came from %s.", peer) : why;
      failIfEnded();
    }
  }

  /** A call whose caller has yet to take its answer. Closing it gives the call up. */
  final class Pending<R> implements AutoCloseable {
    private final MethodDescriptor<?, R> method;
    private final Call call;
    private final CompletableFuture<Answer> answer;

    private Pending(MethodDescriptor<?, R> method, Call call, CompletableFuture<Answer> answer) {
      this.method = method;
      this.call = call;
      this.answer = answer;
    }

    boolean isDoneWithin(Duration time) throws EbbException {
      return Waits.isDoneWithin(answer, time);
    }

    R reply(boolean cameInTime) throws EbbException {
      if (!cameInTime) {
        throw new EbbException(UNREACHABLE, "No answer came in time from %s.", peer);
      } else if (answer.isCompletedExceptionally()) {
        EbbException why = requireNonNull(end);
        throw new EbbException(why.toFailure()).causedBy(why);
      }
      Answer outcome = answer.join();
      if (outcome.hasFailure()) {
        throw new EbbException(outcome.getFailure());
      }
      try {
        return Messages.parse(method.getResponseMarshaller(), outcome.getReply());
      } catch (InvalidProtocolBufferException e) {
        throw new EbbException(IO_ERROR, "The answer of %s is garbled.", peer).causedBy(e);
      }
    }

    @Override
    public void close() {
      if (!answer.isDone()) {
        unsent.remove(call);
      }
      unanswered.remove(call.getTag());
      endIfUnused();
    }
  }
}
