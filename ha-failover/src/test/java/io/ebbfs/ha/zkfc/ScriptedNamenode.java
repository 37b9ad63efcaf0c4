package io.ebbfs.ha.zkfc;

import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.HaServiceGrpc;
import io.ebbfs.proto.RoleChange;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.RoleStatus.Role;
import io.ebbfs.proto.ZkfcStatus;
import io.grpc.Server;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A real HaService with no namenode behind it, which a test kills, freezes and changes. */
final class ScriptedNamenode extends HaServiceGrpc.HaServiceImplBase {
  /** Every change of role that was asked for, with its reason. */
  final List<String> calls = new CopyOnWriteArrayList<>();

  final AtomicInteger checks = new AtomicInteger();
  volatile boolean zkfcIsInElection;
  volatile boolean refusesToTakeOver;
  volatile boolean refusesTheToken;

  /** Before it tells its role to any but its own ZKFC. */
  volatile Duration delayForOthers = Duration.ZERO;

  private final Network network;
  private final Set<StreamObserver<RoleStatus>> watchers = new HashSet<>();
  private final List<Runnable> deferred = new ArrayList<>();
  private final RoleStatus.Builder status;
  private Server server;
  private int port;
  private boolean frozen;

  ScriptedNamenode(Network network, String id, String clusterId) throws EbbException {
    this.network = network;
    this.status = RoleStatus.newBuilder().setId(id).setClusterId(clusterId).setCanTakeOver(true);
    start();
  }

  String address() {
    return "127.0.0.1:" + port;
  }

  void start() throws EbbException {
    change(fresh -> fresh.setRole(Role.STANDBY).clearLastChange());
    server =
        network.serve(
            Endpoint.of(
                Config.of(Path.of("."), Map.of(NAMENODE_ADDRESS.key(), address())),
                NAMENODE_ADDRESS),
            this);
    port = server.getPort();
  }

  void kill() throws InterruptedException {
    server.shutdownNow().awaitTermination();
  }

  synchronized void freeze() {
    frozen = true;
  }

  synchronized void thaw() {
    frozen = false;
    deferred.forEach(Runnable::run);
    deferred.clear();
  }

  synchronized void change(Consumer<RoleStatus.Builder> change) {
    change.accept(status);
    List.copyOf(watchers).forEach(watcher -> watcher.onNext(status()));
  }

  synchronized boolean isActive() {
    return status.getRole() == Role.ACTIVE;
  }

  private RoleStatus status() {
    return status.setWatched(!watchers.isEmpty()).build();
  }

  @Override
  public void getRole(Empty request, StreamObserver<RoleStatus> call) {
    answer(call, delayForOthers);
  }

  private synchronized void answer(StreamObserver<RoleStatus> call, Duration delay) {
    CompletableFuture<RoleStatus> answer = new CompletableFuture<>();
    Replies.later(call, () -> answer);
    checks.incrementAndGet();
    if (refusesTheToken) {
      answer.completeExceptionally(new EbbException(UNAUTHENTICATED, "The token is unknown."));
    } else if (frozen) {
      deferred.add(() -> answer.complete(status()));
    } else {
      answer.completeOnTimeout(status(), delay.toMillis(), MILLISECONDS);
    }
  }

  @Override
  public void checkHealth(ZkfcStatus zkfc, StreamObserver<RoleStatus> call) {
    zkfcIsInElection = zkfc.getInElection();
    answer(call, Duration.ZERO);
  }

  @Override
  public synchronized void watchRole(Empty request, StreamObserver<RoleStatus> call) {
    ((ServerCallStreamObserver<RoleStatus>) call).setOnCancelHandler(() -> unwatch(call));
    watchers.add(call);
    call.onNext(status());
  }

  private synchronized void unwatch(StreamObserver<RoleStatus> call) {
    watchers.remove(call);
  }

  @Override
  public void becomeActive(RoleChange request, StreamObserver<RoleStatus> call) {
    Replies.now(call, () -> become(Role.ACTIVE, request));
  }

  @Override
  public void becomeStandby(RoleChange request, StreamObserver<RoleStatus> call) {
    Replies.now(call, () -> become(Role.STANDBY, request));
  }

  private synchronized RoleStatus become(Role role, RoleChange request) throws EbbException {
    calls.add(role + ": " + request.getReason());
    if (role == Role.ACTIVE && refusesToTakeOver) {
      throw new EbbException(IO_ERROR, "Two journal nodes are down.");
    }
    change(next -> next.setRole(role).setLastChange(request.getReason()));
    return status();
  }
}
