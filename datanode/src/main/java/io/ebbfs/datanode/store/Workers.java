package io.ebbfs.datanode.store;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Threads for work that waits on a disk. They are never interrupted, as that would close their
 * files. Work that comes after {@link #close} runs on the caller, so that it still cleans up.
 */
final class Workers implements Executor, AutoCloseable {
  @FunctionalInterface
  interface Work<T> {
    T run() throws IOException;
  }

  private final ThreadPoolExecutor pool;

  Workers(String name, int threads) {
    this.pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            new ThreadFactoryBuilder().setNameFormat(name + "-%d").setDaemon(true).build(),
            (task, closed) -> task.run());
    pool.allowCoreThreadTimeOut(true);
  }

  static <T> CompletionStage<T> call(Executor executor, Work<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    executor.execute(
        () -> {
          try {
            result.complete(work.run());
          } catch (IOException | RuntimeException | Error e) {
            result.completeExceptionally(e);
          }
        });
    return result;
  }

  /**
   * One thread for delayed work. What has not begun when it is stopped, or comes later, is dropped.
   */
  static ScheduledExecutorService timer(String name) {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(
            1,
            new ThreadFactoryBuilder().setNameFormat(name).setDaemon(true).build(),
            new ThreadPoolExecutor.DiscardPolicy());
    timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    return timer;
  }

  static void stop(ExecutorService threads) {
    threads.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(threads);
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(task);
  }

  @Override
  public void close() {
    stop(pool);
  }
}
