package io.ebbfs.common.rpc;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.protobuf.InvalidProtocolBufferException;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.AnswerBatch;
import io.ebbfs.proto.AnswerBatch.Answer;
import io.ebbfs.proto.CallBatch;
import io.ebbfs.proto.CallBatch.Call;
import io.ebbfs.proto.FileServiceGrpc;
import io.grpc.BindableService;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The server's end of one stream of batches. It runs on its connection's thread, and starts calls
 * only as fast as the client reads their answers.
 */
final class BatchExchange extends ServerCall.Listener<CallBatch> {
  private static final int BATCH_BYTES = 64 << 10;

  /** Then the thread's other connections have their turn. */
  private static final int CALLS_IN_A_TURN = 64;

  /** These run on other threads, and each may yet add a large page to the answers. */
  private static final int MOST_LISTINGS = 8;

  private static final MethodDescriptor<?, ?> LIST = FileServiceGrpc.getListMethod();

  private final Map<String, ServerMethodDefinition<?, ?>> methods;
  private final int mostCalls;
  private final CallMetrics metrics;
  private final ServerCall<CallBatch, AnswerBatch> stream;
  private final Metadata headers;
  private final Executor thread;
  private final AtomicInteger onConnection;

  /** Any thread adds to these. */
  private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();

  private final AtomicLong answerBytes = new AtomicLong();
  private final AtomicInteger listings = new AtomicInteger();
  private final AtomicBoolean turnIsDue = new AtomicBoolean();
  private Iterator<Call> unstarted = Collections.emptyIterator();
  private int unanswered;
  private boolean awaitingBatch = true;
  private boolean clientIsDone;
  private boolean ended;

  BatchExchange(
      Map<String, ServerMethodDefinition<?, ?>> methods,
      int mostCalls,
      CallMetrics metrics,
      ServerCall<CallBatch, AnswerBatch> stream,
      Metadata headers,
      Executor thread) {
    this.methods = methods;
    this.mostCalls = mostCalls;
    this.metrics = metrics;
    this.stream = stream;
    this.headers = headers;
    this.thread = Context.current().fixedContextExecutor(thread);
    this.onConnection = Doorman.openCallsBeside(stream);
    stream.sendHeaders(new Metadata());
    stream.request(1);
  }

  static Map<String, ServerMethodDefinition<?, ?>> methodsAmong(List<BindableService> services) {
    return services.stream()
        .map(BindableService::bindService)
        .filter(each -> each.getServiceDescriptor().getName().equals(FileServiceGrpc.SERVICE_NAME))
        .flatMap(files -> files.getMethods().stream())
        .collect(
            toImmutableMap(
                method -> requireNonNull(method.getMethodDescriptor().getBareMethodName()),
                method -> method));
  }

  @Override
  public void onMessage(CallBatch batch) {
    unstarted = batch.getCallsList().iterator();
    awaitingBatch = false;
    askForTurn();
  }

  @Override
  public void onReady() {
    askForTurn();
  }

  @Override
  public void onHalfClose() {
    clientIsDone = true;
    askForTurn();
  }

  @Override
  public void onCancel() {
    ended = true;
    onConnection.addAndGet(-unanswered);
    unanswered = 0;
  }

  private void askForTurn() {
    if (!turnIsDue.getAndSet(true)) {
      thread.execute(this::turn);
    }
  }

  private void turn() {
    int started = 0;
    while (started < CALLS_IN_A_TURN
        && answerBytes.get() < BATCH_BYTES
        && mayStart()
        && unstarted.hasNext()) {
      start(unstarted.next());
      started++;
    }
    turnIsDue.set(false);
    sendAnswers();
    if (unstarted.hasNext()) {
      if (mayStart()) {
        askForTurn();
      }
    } else if (clientIsDone && unanswered == 0 && !ended) {
      ended = true;
      stream.close(Status.OK, new Metadata());
    } else if (!awaitingBatch) {
      awaitingBatch = true;
      stream.request(1);
    }
  }

  private boolean mayStart() {
    return !ended && !stream.isCancelled() && stream.isReady() && listings.get() < MOST_LISTINGS;
  }

  private void start(Call call) {
    try {
      unanswered++;
      if (onConnection.incrementAndGet() > mostCalls) {
        throw Doorman.tooManyCalls(mostCalls);
      }
      ServerMethodDefinition<?, ?> method = methods.get(call.getMethod());
      if (method == null) {
        throw new EbbException(
            INVALID_ARGUMENT,
            "FileService has no method '%s'.",
            Ascii.truncate(call.getMethod(), 64, "..."));
      }
      start(call, method);
    } catch (EbbException | RuntimeException e) {
      answer(Answer.newBuilder().setTag(call.getTag()).setFailure(RpcErrors.toFailure(e)).build());
    }
  }

  private <Q, R> void start(Call call, ServerMethodDefinition<Q, R> definition)
      throws EbbException {
    MethodDescriptor<Q, R> method = definition.getMethodDescriptor();
    Q request;
    try {
      request = Messages.parse(method.getRequestMarshaller(), call.getRequest());
    } catch (InvalidProtocolBufferException e) {
      throw new EbbException(INVALID_ARGUMENT, "That is no request of %s.", call.getMethod());
    }
    Consumer<Answer> onAnswer = this::answer;
    if (method.equals(LIST)) {
      listings.incrementAndGet();
      onAnswer = this::listed;
    }
    ServerCall.Listener<Q> service =
        definition
            .getServerCallHandler()
            .startCall(
                new BatchedCall<>(stream, method, call.getTag(), metrics, onAnswer), headers);
    service.onMessage(request);
    service.onHalfClose();
  }

  private void listed(Answer answer) {
    listings.decrementAndGet();
    answer(answer);
  }

  private void answer(Answer answer) {
    answerBytes.addAndGet(answer.getSerializedSize());
    answers.add(answer);
    askForTurn();
  }

  private void sendAnswers() {
    while (!answers.isEmpty()) {
      AnswerBatch.Builder batch = AnswerBatch.newBuilder();
      int bytes = 0;
      while (bytes < BATCH_BYTES && !answers.isEmpty()) {
        Answer answer = answers.remove();
        bytes += answer.getSerializedSize();
        batch.addAnswers(answer);
      }
      answerBytes.addAndGet(-bytes);
      if (!ended) {
        unanswered -= batch.getAnswersCount();
        onConnection.addAndGet(-batch.getAnswersCount());
        stream.sendMessage(batch.build());
      }
    }
  }
}
