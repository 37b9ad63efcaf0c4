package io.ebbfs.namenode.rpc;

import com.google.common.base.Ascii;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.namenode.ha.RoleKeeper;
import io.ebbfs.namenode.ha.RoleReporter;
import io.ebbfs.proto.Access;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.HaServiceGrpc;
import io.ebbfs.proto.RoleChange;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.RoleStatus.Role;
import io.ebbfs.proto.ZkfcStatus;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The namenode's role. Its methods run on network threads, and none of them waits. */
public final class HaRpc extends HaServiceGrpc.HaServiceImplBase {
  private final RoleReporter reporter;
  private final @Nullable RoleKeeper keeper;

  /** A namenode that is alone has no keeper. */
  public HaRpc(RoleReporter reporter, @Nullable RoleKeeper keeper) {
    this.reporter = reporter;
    this.keeper = keeper;
  }

  @Override
  public void getRole(Empty request, StreamObserver<RoleStatus> call) {
    Replies.now(call, reporter::status);
  }

  @Override
  public void checkHealth(ZkfcStatus zkfc, StreamObserver<RoleStatus> call) {
    Replies.now(call, () -> reporter.checkedBy(zkfc));
  }

  @Override
  public void watchRole(Empty request, StreamObserver<RoleStatus> call) {
    Consumer<RoleStatus> watcher = call::onNext;
    ((ServerCallStreamObserver<RoleStatus>) call)
        .setOnCancelHandler(() -> reporter.unwatch(watcher));
    try {
      reporter.watch(watcher);
    } catch (EbbException e) {
      reporter.unwatch(watcher);
      call.onError(RpcErrors.toStatus(e));
    }
  }

  @Override
  public void becomeActive(RoleChange request, StreamObserver<RoleStatus> call) {
    Replies.later(call, () -> become(Role.ACTIVE, request));
  }

  @Override
  public void becomeStandby(RoleChange request, StreamObserver<RoleStatus> call) {
    Replies.later(call, () -> become(Role.STANDBY, request));
  }

  private CompletableFuture<RoleStatus> become(Role role, RoleChange request) throws EbbException {
    if (keeper == null) {
      throw new EbbException(
          ErrorCode.REFUSED,
          "This namenode is alone, so it is always the active; see %s.",
          Settings.HA_NAMENODES.key());
    }
    String words = Ascii.truncate(request.getReason(), 1000, "...");
    boolean byZkfc = Caller.principal().role() == Access.Role.ZKFC;
    return keeper
        .become(role, byZkfc ? words : "%s asked %s.".formatted(Caller.who(), words))
        .thenCompose(unused -> status());
  }

  private CompletableFuture<RoleStatus> status() {
    try {
      return CompletableFuture.completedFuture(reporter.status());
    } catch (EbbException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
