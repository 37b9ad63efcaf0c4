package io.ebbfs.common.rpc;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Ends a unary call with a result or its error. Call these from the service method itself. */
public final class Replies {
  /** Work that may fail in an expected way. */
  @FunctionalInterface
  public interface Work<T> {
    T run() throws IOException;
  }

  private Replies() {}

  /** For work that is quick enough for a network thread. */
  public static <T> void now(StreamObserver<T> call, Work<T> work) {
    later(call, () -> CompletableFuture.completedFuture(work.run()));
  }

  /** For work that blocks. */
  public static <T> void on(Executor executor, StreamObserver<T> call, Work<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    later(call, () -> result);
    executor.execute(
        () -> {
          try {
            result.complete(work.run());
          } catch (IOException | RuntimeException e) {
            result.completeExceptionally(e);
          }
        });
  }

  /** For work that finishes on another thread. */
  public static <T> void later(StreamObserver<T> call, Work<? extends CompletionStage<T>> work) {
    // With a handler set, answering a caller who has gone is no error.
    ((ServerCallStreamObserver<T>) call).setOnCancelHandler(() -> {});
    try {
      work.run()
          .whenComplete(
              (result, failure) -> {
                if (failure != null) {
                  call.onError(RpcErrors.toStatus(failure));
                } else {
                  call.onNext(result);
                  call.onCompleted();
                }
              });
    } catch (IOException | RuntimeException e) {
      call.onError(RpcErrors.toStatus(e));
    }
  }
}
