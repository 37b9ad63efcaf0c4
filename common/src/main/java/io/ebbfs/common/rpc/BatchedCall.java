package io.ebbfs.common.rpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.ebbfs.proto.AnswerBatch.Answer;
import io.grpc.Attributes;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.function.Consumer;

/** One call of a batch, which looks like any other to interceptors and to its service. */
final class BatchedCall<Q, R> extends ServerCall<Q, R> {
  private final ServerCall<?, ?> stream;
  private final MethodDescriptor<Q, R> method;
  private final long tag;
  private final CallMetrics metrics;
  private final long beganNanos = System.nanoTime();
  private final Consumer<Answer> onAnswer;
  private ByteString reply = ByteString.EMPTY;

  BatchedCall(
      ServerCall<?, ?> stream,
      MethodDescriptor<Q, R> method,
      long tag,
      CallMetrics metrics,
      Consumer<Answer> onAnswer) {
    this.stream = stream;
    this.method = method;
    this.tag = tag;
    this.metrics = metrics;
    this.onAnswer = onAnswer;
  }

  @Override
  public void request(int messages) {}

  @Override
  public void sendHeaders(Metadata headers) {}

  @Override
  public void sendMessage(R message) {
    reply = ((MessageLite) message).toByteString();
  }

  @Override
  public void close(Status status, Metadata trailers) {
    metrics.record(method.getFullMethodName(), beganNanos, status);
    Answer.Builder answer = Answer.newBuilder().setTag(tag);
    if (status.isOk()) {
      answer.setReply(reply);
    } else {
      answer.setFailure(
          RpcErrors.fromStatus(status.asException(trailers), "this namenode").toFailure());
    }
    onAnswer.accept(answer.build());
  }

  @Override
  public boolean isCancelled() {
    return stream.isCancelled();
  }

  @Override
  public Attributes getAttributes() {
    return stream.getAttributes();
  }

  @Override
  public MethodDescriptor<Q, R> getMethodDescriptor() {
    return method;
  }
}
