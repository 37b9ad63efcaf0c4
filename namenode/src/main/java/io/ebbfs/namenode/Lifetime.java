package io.ebbfs.namenode;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** What has been started, to be stopped in reverse, and the first failure of a vital part. */
final class Lifetime {
  private final Deque<Runnable> stops = new ArrayDeque<>();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

  void onStop(Runnable stop) {
    stops.push(stop);
  }

  void endWith(CompletableFuture<Void> vitalPart) {
    vitalPart.exceptionally(
        failure -> {
          ended.completeExceptionally(failure);
          return null;
        });
  }

  Executor threads(String name, int count) {
    ExecutorService pool =
        Executors.newFixedThreadPool(
            count, new ThreadFactoryBuilder().setNameFormat(name + "-%d").build());
    onStop(
        () -> {
          pool.shutdown();
          Uninterruptibles.awaitTerminationUninterruptibly(pool);
        });
    return pool;
  }

  CompletableFuture<Void> ended() {
    return ended;
  }

  synchronized void stop() {
    while (!stops.isEmpty()) {
      stops.pop().run();
    }
    ended.complete(null);
  }
}
