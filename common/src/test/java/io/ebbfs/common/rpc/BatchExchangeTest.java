package io.ebbfs.common.rpc;

import static io.ebbfs.common.config.Settings.CALLS_PER_CONNECTION;
import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.LIMIT_EXCEEDED;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Closer;
import com.google.protobuf.ByteString;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.proto.AnswerBatch;
import io.ebbfs.proto.AnswerBatch.Answer;
import io.ebbfs.proto.BatchServiceGrpc;
import io.ebbfs.proto.CallBatch;
import io.ebbfs.proto.CallBatch.Call;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.PathRequest;
import io.grpc.BindableService;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BatchExchangeTest {
  private static final int LIMIT = 100;
  private static final String LARGE = "x".repeat(512 << 10);

  private final Closer closer = Closer.create();
  private final CompletableFuture<Empty> mkdirs = new CompletableFuture<>();
  private final AtomicInteger statusCalls = new AtomicInteger();
  private ManagedChannel channel;
  private BlockingClientCall<CallBatch, AnswerBatch> stream;

  @BeforeEach
  void serve() throws IOException {
    Config config =
        Config.of(
            Path.of("."),
            Map.of(NAMENODE_ADDRESS.key(), "127.0.0.1:0", CALLS_PER_CONNECTION.key(), "" + LIMIT));
    Network network = new Network("test", config);
    closer.register(network::close);
    BindableService files =
        new FileServiceGrpc.FileServiceImplBase() {
          @Override
          public void getStatus(PathRequest request, StreamObserver<FileStatus> call) {
            statusCalls.incrementAndGet();
            Replies.now(
                call,
                () -> {
                  if (request.getPath().isEmpty()) {
                    throw new EbbException(NOT_FOUND, "No such file.");
                  }
                  return FileStatus.newBuilder().setPath(request.getPath()).setOwner(LARGE).build();
                });
          }

          @Override
          public void mkdir(MkdirRequest request, StreamObserver<Empty> call) {
            Replies.later(call, () -> mkdirs);
          }
        };
    Endpoint endpoint = Endpoint.of(config, NAMENODE_ADDRESS);
    Server server = network.serve(endpoint, network.batchesOf(List.of(files)));
    closer.register(server::shutdownNow);
    channel = network.channel(endpoint.at(server.getPort()));
    closer.register(channel::shutdownNow);
    stream = BatchServiceGrpc.newBlockingV2Stub(channel).exchange();
  }

  @AfterEach
  void stop() throws IOException {
    closer.close();
  }

  @Test
  void aSlowCallHoldsUpNoOtherAndIsAnsweredBeforeTheStreamEnds() throws Exception {
    send(List.of(call(1, "Mkdir"), status(2)));
    stream.halfClose();

    Answer first = read(1).get(0);
    assertThat(first.getTag()).isEqualTo(2);
    assertThat(FileStatus.parseFrom(first.getReply()).getPath()).isEqualTo("/2");
    mkdirs.complete(Empty.getDefaultInstance());
    assertThat(read(1))
        .containsExactly(Answer.newBuilder().setTag(1).setReply(ByteString.EMPTY).build());
    assertThat(stream.read()).isNull();
  }

  @Test
  void aBadCallFailsAloneWithItsCause() throws Exception {
    Call garbled = status(3).toBuilder().setRequest(ByteString.copyFrom(new byte[] {10})).build();
    send(List.of(call(1, "GetStatus"), call(2, "Teleport"), garbled, status(4)));

    List<Answer> answers = read(4);
    assertThat(answers.subList(0, 3))
        .extracting(answer -> answer.getFailure().getCode())
        .containsExactly(NOT_FOUND, INVALID_ARGUMENT, INVALID_ARGUMENT);
    assertThat(answers.get(1).getFailure().getMessage()).contains("Teleport");
    assertThat(answers.get(3).hasReply()).isTrue();
  }

  @Test
  void theLimitOnOpenCallsIsSharedByAConnectionsStreams() throws Exception {
    BlockingClientCall<CallBatch, AnswerBatch> greedy = stream;
    for (int tag = 1; tag <= LIMIT - 2; tag++) {
      send(List.of(call(tag, "Mkdir")));
    }
    send(List.of(status(0)));
    assertThat(read(1)).allMatch(Answer::hasReply);

    stream = BatchServiceGrpc.newBlockingV2Stub(channel).exchange();
    send(List.of(status(0)));
    assertThat(read(1).get(0).getFailure().getCode()).isEqualTo(LIMIT_EXCEEDED);

    greedy.cancel("done", null);
    await()
        .until(
            () -> {
              send(List.of(status(1), status(2), status(3)));
              return read(3).stream().allMatch(Answer::hasReply);
            });
  }

  @Test
  void callsWaitWhileTheirClientReadsNoAnswers() throws Exception {
    List<Call> calls = new ArrayList<>();
    while (calls.size() < 60) {
      calls.add(status(calls.size()));
    }
    send(calls);

    await().during(Duration.ofMillis(300)).until(() -> statusCalls.get() < calls.size() / 2);
    assertThat(read(calls.size())).allMatch(Answer::hasReply);
  }

  private static Call call(long tag, String method) {
    return Call.newBuilder().setTag(tag).setMethod(method).build();
  }

  private static Call status(long tag) {
    PathRequest request = PathRequest.newBuilder().setPath("/" + tag).build();
    return call(tag, "GetStatus").toBuilder().setRequest(request.toByteString()).build();
  }

  private void send(List<Call> calls) throws Exception {
    stream.write(CallBatch.newBuilder().addAllCalls(calls).build());
  }

  private List<Answer> read(int count) throws Exception {
    List<Answer> answers = new ArrayList<>();
    while (answers.size() < count) {
      answers.addAll(stream.read().getAnswersList());
    }
    return answers;
  }
}
