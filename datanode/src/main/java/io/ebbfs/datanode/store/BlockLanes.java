package io.ebbfs.datanode.store;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * Runs the steps that change one block one after another, whichever disks they touch. So a step can
 * trust the row that it read, and changes are reported in the order in which they happened.
 */
final class BlockLanes {
  @FunctionalInterface
  interface Step<T> {
    CompletionStage<T> start() throws IOException;
  }

  private final Map<Long, CompletionStage<?>> lastSteps = new ConcurrentHashMap<>();
  private final Executor executor;

  BlockLanes(Executor executor) {
    this.executor = executor;
  }

  /** Starts the step on this thread if the block is idle. It must not block. */
  <T> CompletionStage<T> run(long block, Step<T> step) {
    CompletableFuture<T> done = new CompletableFuture<>();
    CompletionStage<?> previous = lastSteps.put(block, done);
    if (previous == null) {
      start(block, step, done);
    } else {
      previous.whenCompleteAsync((result, failure) -> start(block, step, done), executor);
    }
    return done;
  }

  private <T> void start(long block, Step<T> step, CompletableFuture<T> done) {
    attempt(step)
        .whenComplete(
            (result, failure) -> {
              lastSteps.remove(block, done);
              if (failure == null) {
                done.complete(result);
              } else {
                done.completeExceptionally(failure);
              }
            });
  }

  /** Turns what a step throws into a failed stage, or its lane would be stuck for good. */
  static <T> CompletionStage<T> attempt(Step<T> step) {
    try {
      return step.start();
    } catch (IOException | RuntimeException | Error e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  boolean isBusy(long block) {
    return lastSteps.containsKey(block);
  }

  void awaitIdle() {
    while (!lastSteps.isEmpty()) {
      for (CompletionStage<?> step : lastSteps.values()) {
        step.handle((result, failure) -> true).toCompletableFuture().join();
      }
    }
  }
}
