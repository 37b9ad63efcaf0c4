package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.STANDBY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.proto.AdminServiceGrpc;
import io.ebbfs.proto.DiagnosticServiceGrpc;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.HaServiceGrpc;
import io.ebbfs.proto.LeasedFile;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.OpenFilesPage;
import io.ebbfs.proto.OpenFilesRequest;
import io.ebbfs.proto.RefreshNodesRequest;
import io.ebbfs.proto.RefreshNodesResponse;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.SafeModeStatus;
import io.grpc.BindableService;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two servers in front of one stand-in namespace. No call here ends by its socket timeout. */
@Timeout(60)
class FailoverTest {
  private enum State {
    ACTIVE,
    STANDBY,
    /** Carries a call out, and then finds that it has been replaced. */
    DEPOSED_AT_NEXT_CALL,
    /** Tells its role, but holds other answers back. */
    SLOW,
    FROZEN
  }

  private StandInCluster cluster;
  private Member nn1;
  private Member nn2;
  private EbbPath path;

  @BeforeEach
  void start() throws IOException {
    cluster = new StandInCluster();
    nn1 = new Member(State.ACTIVE);
    nn2 = new Member(State.STANDBY);
    path = EbbPath.of("/dir");
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void evenAnImpatientClientFindsTheActiveAndRemembersIt() throws IOException {
    nn1.state = State.STANDBY;
    nn2.state = State.ACTIVE;
    EbbClient client = cluster.client(settings("1ms"));

    client.mkdir(path);
    int tried = nn1.calls.get();
    client.mkdir(path);

    assertThat(nn1.calls).hasValue(tried);
    assertThat(cluster.namenode.calls()).hasSize(2);
  }

  @Test
  void anOpenWriteGoesOnThoughEveryCallMeetsAFailover() throws IOException {
    Map<String, String> settings = settings("1h");
    settings.put("dfs.blocksize", "1m");
    EbbClient client = cluster.client(settings);
    byte[] bytes = StandInCluster.randomBytes(5 << 19);
    int[] cuts = {0, 1 << 19, 3 << 19, bytes.length};

    failOverAtNextCall(nn1, nn2);
    try (EbbOutputStream out = client.create(path)) {
      for (int i = 1; i < cuts.length; i++) {
        failOverAtNextCall(i % 2 == 0 ? nn1 : nn2, i % 2 == 0 ? nn2 : nn1);
        out.write(bytes, cuts[i - 1], cuts[i] - cuts[i - 1]);
        out.hflush();
      }
      failOverAtNextCall(nn1, nn2);
    }

    try (EbbInputStream in = client.open(path)) {
      assertThat(in.readAllBytes()).isEqualTo(bytes);
    }
  }

  @Test
  void aCallWhoseAnswerIsLostIsRepeatedAsItWas() throws IOException {
    failOverAtNextCall(nn1, nn2);

    cluster.client(settings("1h")).mkdir(path);

    List<MkdirRequest> requests = cluster.namenode.calls(MkdirRequest.class);
    assertThat(requests).hasSizeGreaterThan(1).containsOnly(requests.get(0));
  }

  @Test
  void aRequestThatIsTooLargeFailsNoOtherThreadsCall() throws Exception {
    nn1.state = State.SLOW;
    EbbClient client = cluster.client(settings("1ms"));
    FutureTask<Void> other =
        new FutureTask<>(
            () -> {
              client.mkdir(path);
              return null;
            });
    new Thread(other).start();
    await().until(() -> !nn1.held.isEmpty());

    assertThatThrownBy(() -> client.setOwner(path, "x".repeat(Limits.MAX_MESSAGE_BYTES), ""))
        .isInstanceOf(EbbException.class);

    nn1.held.forEach(Runnable::run);
    other.get();
    assertThat(cluster.namenode.calls(MkdirRequest.class)).hasSize(1);
  }

  @Test
  void aNamenodeThatComesBackIsUsed() throws Exception {
    nn1.server.shutdownNow().awaitTermination();
    Map<String, String> settings = settings("");
    Future<?> call = mkdirAside(cluster.client(settings));
    // More rounds than fit into the time that a cluster gets which has never answered.
    await().until(() -> nn2.calls.get() > 45);

    nn1.serve(nn1.port);

    call.get();
  }

  @Test
  void callsLeaveAFrozenActiveOnceTheOtherHasTakenOverAndShareTheirQuestions() throws Exception {
    EbbClient client = cluster.client(settings("1h"));
    client.mkdir(path);
    nn1.state = State.FROZEN;
    int before = nn2.calls.get();
    long began = System.nanoTime();
    int asked = nn2.questions.get();
    List<Future<?>> calls = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      calls.add(mkdirAside(client));
    }
    await().until(() -> nn2.questions.get() - asked >= 3);
    assertThat(nn2.questions.get() - asked)
        .isLessThanOrEqualTo(
            1 + (int) Duration.ofNanos(System.nanoTime() - began).toMillis() / 250);
    assertThat(nn2.calls).hasValue(before);

    nn2.epoch = 2;
    nn2.state = State.ACTIVE;

    for (Future<?> call : calls) {
      call.get();
    }
  }

  @Test
  void aNewClientGetsPastAFirstChoiceThatNeverSpeaks() throws IOException {
    nn2.state = State.ACTIVE;
    try (ServerSocket frozen = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      nn1.port = frozen.getLocalPort();

      cluster.client(settings("")).mkdir(path);
      try (EbbAdmin admin = admin()) {
        admin.refreshNodes(false, false);
      }
      assertThat(openFiles()).containsExactly("/a", "/b");
    }
  }

  @Test
  void aSlowCallStaysWithTheActiveEvenIfADeposedOneClaimsTheRole() throws Exception {
    EbbClient client = cluster.client(settings("1h"));
    nn1.epoch = 2;
    nn1.state = State.SLOW;
    Future<?> call = mkdirAside(client);
    await().until(() -> nn1.questions.get() >= 2);
    nn2.state = State.ACTIVE;
    await().until(() -> nn2.questions.get() >= 5);

    nn1.held.forEach(Runnable::run);

    call.get();
    assertThat(nn2.calls).hasValue(0);
  }

  @Test
  void withNoActiveTheErrorSaysWhatEachSaid() throws Exception {
    nn1.server.shutdownNow().awaitTermination();

    assertThatThrownBy(() -> cluster.client(settings("100ms")).mkdir(path))
        .hasMessageContainingAll(
            "nn1: Cannot reach the namenode at 127.0.0.1:" + nn1.port,
            "nn2: The journal nodes are down",
            "ebb.client.retry-for");
  }

  @Test
  void aStreamStartsAgainOnlyIfNothingWasHandedOver() throws IOException {
    nn1.pages =
        call -> {
          call.onNext(OpenFilesPage.getDefaultInstance());
          nn2.state = State.ACTIVE;
          call.onError(standby());
        };
    assertThat(openFiles()).containsExactly("/a", "/b");

    nn2.state = State.STANDBY;
    nn1.pages =
        call -> {
          call.onNext(page("/a"));
          nn1.state = State.FROZEN;
          nn2.state = State.ACTIVE;
        };
    assertThatThrownBy(this::openFiles).hasMessageContainingAll("incomplete", "nn1", "ask again");
  }

  @Test
  void anAdminMayNameOneNamenode() throws IOException {
    Config named =
        Config.of(Path.of("."), settings("1ms"))
            .with(
                Map.of(
                    "ebb.ha.namenodes", "", "dfs.namenode.rpc-address", "127.0.0.1:" + nn2.port));
    try (EbbAdmin admin = EbbAdmin.connect(named, () -> "a.stand-in.token")) {
      assertThatThrownBy(() -> admin.reconfigure(false)).hasMessageContaining("journal nodes");
    }
    assertThat(nn1.calls).hasValue(0);
  }

  private static void failOverAtNextCall(Member from, Member to) {
    to.state = State.STANDBY;
    from.successor = to;
    from.state = State.DEPOSED_AT_NEXT_CALL;
  }

  private Map<String, String> settings(String retryFor) {
    return new HashMap<>(
        Map.of(
            "ebb.ha.namenodes",
            "nn1=127.0.0.1:" + nn1.port + ",nn2=127.0.0.1:" + nn2.port,
            "dfs.client.socket-timeout",
            "600s",
            "ebb.client.retry-for",
            retryFor));
  }

  private EbbAdmin admin() throws EbbException {
    return EbbAdmin.connect(Config.of(Path.of("."), settings("1h")), () -> "a.stand-in.token");
  }

  private List<String> openFiles() throws IOException {
    List<String> paths = new ArrayList<>();
    try (EbbAdmin admin = admin()) {
      admin.listOpenFiles(path, false, file -> paths.add(file.getPath()));
    }
    return paths;
  }

  private Future<?> mkdirAside(EbbClient client) {
    Callable<Void> mkdir =
        () -> {
          client.mkdir(path);
          return null;
        };
    FutureTask<Void> call = new FutureTask<>(mkdir);
    new Thread(call).start();
    return call;
  }

  private static OpenFilesPage page(String path) {
    return OpenFilesPage.newBuilder().addFiles(LeasedFile.newBuilder().setPath(path)).build();
  }

  private static StatusRuntimeException standby() {
    return RpcErrors.toStatus(new EbbException(STANDBY, "The journal nodes are down."));
  }

  private static <T> void answer(StreamObserver<T> call, T reply) {
    call.onNext(reply);
    call.onCompleted();
  }

  private final class Member implements ServerInterceptor {
    final AtomicInteger calls = new AtomicInteger();
    final AtomicInteger questions = new AtomicInteger();
    final List<Runnable> held = new CopyOnWriteArrayList<>();
    volatile State state;
    volatile long epoch = 1;
    volatile Member successor;
    volatile Consumer<StreamObserver<OpenFilesPage>> pages =
        call -> {
          call.onNext(page("/a"));
          answer(call, page("/b"));
        };
    Server server;
    int port;

    Member(State state) throws EbbException {
      this.state = state;
      serve(0);
    }

    void serve(int wantedPort) throws EbbException {
      server =
          cluster.serve(
              wantedPort, role(), guarded(cluster.namenode), guarded(admin()), guarded(lists()));
      port = server.getPort();
    }

    private BindableService guarded(BindableService service) {
      return () -> ServerInterceptors.intercept(service, this);
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> handler) {
      calls.incrementAndGet();
      State met = state;
      if (met == State.STANDBY) {
        call.close(standby().getStatus(), standby().getTrailers());
      }
      if (met == State.STANDBY || met == State.FROZEN) {
        return new ServerCall.Listener<>() {};
      }
      return handler.startCall(
          new SimpleForwardingServerCall<>(call) {
            @Override
            public void close(Status status, Metadata trailers) {
              if (met == State.SLOW) {
                held.add(() -> call.close(status, trailers));
              } else if (met == State.DEPOSED_AT_NEXT_CALL) {
                state = State.STANDBY;
                successor.state = State.ACTIVE;
                call.close(standby().getStatus(), standby().getTrailers());
              } else {
                call.close(status, trailers);
              }
            }
          },
          headers);
    }

    private BindableService role() {
      return new HaServiceGrpc.HaServiceImplBase() {
        @Override
        public void getRole(Empty request, StreamObserver<RoleStatus> call) {
          questions.incrementAndGet();
          if (state != State.FROZEN) {
            RoleStatus.Role role =
                state == State.STANDBY ? RoleStatus.Role.STANDBY : RoleStatus.Role.ACTIVE;
            answer(call, RoleStatus.newBuilder().setRole(role).setEpoch(epoch).build());
          }
        }
      };
    }

    private BindableService admin() {
      return new AdminServiceGrpc.AdminServiceImplBase() {
        @Override
        public void refreshNodes(
            RefreshNodesRequest request, StreamObserver<RefreshNodesResponse> call) {
          answer(call, RefreshNodesResponse.getDefaultInstance());
        }

        @Override
        public void getSafeMode(Empty request, StreamObserver<SafeModeStatus> call) {
          answer(call, SafeModeStatus.getDefaultInstance());
        }
      };
    }

    private BindableService lists() {
      return new DiagnosticServiceGrpc.DiagnosticServiceImplBase() {
        @Override
        public void listOpenFiles(OpenFilesRequest request, StreamObserver<OpenFilesPage> call) {
          pages.accept(call);
        }
      };
    }
  }
}
