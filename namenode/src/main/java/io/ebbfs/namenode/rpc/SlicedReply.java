package io.ebbfs.namenode.rpc;

import static io.ebbfs.proto.ErrorCode.NOT_READY;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.namespace.SlicedRead;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Answers a call with a long read, one task and one snapshot a slice. While the client takes no
 * more, the read holds neither a thread nor a snapshot.
 */
final class SlicedReply<T> {
  private final RowStore store;
  private final Executor executor;
  private final ServerCallStreamObserver<T> call;
  private final SlicedRead<T> read;

  /** Set while a slice is queued or running, and for good once the call has ended. */
  private final AtomicBoolean busy = new AtomicBoolean();

  private SlicedReply(
      RowStore store, Executor executor, ServerCallStreamObserver<T> call, SlicedRead<T> read) {
    this.store = store;
    this.executor = executor;
    this.call = call;
    this.read = read;
  }

  /** Call this from the service method itself. */
  static <T> void start(
      RowStore store,
      Executor executor,
      StreamObserver<T> observer,
      Replies.Work<SlicedRead<T>> read) {
    ServerCallStreamObserver<T> call = (ServerCallStreamObserver<T>) observer;
    // With a handler set, answering a caller who has gone is no error.
    call.setOnCancelHandler(() -> {});
    try {
      SlicedReply<T> reply = new SlicedReply<>(store, executor, call, read.run());
      call.setOnReadyHandler(reply::schedule);
      reply.schedule();
    } catch (IOException e) {
      call.onError(RpcErrors.toStatus(e));
    }
  }

  private void schedule() {
    if (call.isReady() && busy.compareAndSet(false, true)) {
      try {
        executor.execute(this::runSlice);
      } catch (RejectedExecutionException e) {
        call.onError(
            RpcErrors.toStatus(
                new EbbException(NOT_READY, "The namenode is overloaded or stopping; try again.")));
      }
    }
  }

  private void runSlice() {
    if (call.isCancelled()) {
      return;
    }
    try (Snapshot rows = store.snapshot()) {
      read.advance(rows).ifPresent(call::onNext);
    } catch (EbbException | RuntimeException e) {
      call.onError(RpcErrors.toStatus(e));
      return;
    }
    if (read.isDone()) {
      call.onCompleted();
    } else {
      busy.set(false);
      schedule();
    }
  }
}
