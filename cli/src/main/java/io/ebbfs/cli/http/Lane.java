package io.ebbfs.cli.http;

import static io.ebbfs.proto.ErrorCode.LIMIT_EXCEEDED;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.ebbfs.common.EbbException;
import io.vertx.core.Context;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Threads for one kind of request that blocks. One that finds them all busy is refused at once. */
public final class Lane implements AutoCloseable {
  private static final Duration IDLE = Duration.ofSeconds(30);

  /** Makes the body of an answer. */
  @FunctionalInterface
  public interface Work {
    byte[] run() throws EbbException, InterruptedException;
  }

  private final ExecutorService threads;
  private final int width;

  public Lane(String name, int width) {
    this.width = width;
    this.threads =
        new ThreadPoolExecutor(
            0,
            width,
            IDLE.toSeconds(),
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new ThreadFactoryBuilder().setNameFormat(name + "-%d").setDaemon(true).build());
  }

  /**
   * Returns the work under way, which may be cancelled. Its time is not held against the client.
   */
  @CanIgnoreReturnValue
  public Future<?> answer(RoutingContext exchange, String type, Work work) {
    Context loop = exchange.vertx().getOrCreateContext();
    Runnable restartClock = IdleClock.stop(exchange.request().connection());
    // In this order, as an answer lets the connection's next request begin.
    Executor finish =
        answer ->
            loop.runOnContext(
                unused -> {
                  restartClock.run();
                  answer.run();
                });
    try {
      return threads.submit(
          () -> {
            try {
              byte[] body = work.run();
              finish.execute(() -> Answers.send(exchange, type, body));
            } catch (EbbException | RuntimeException | Error e) {
              finish.execute(() -> exchange.fail(e));
            } catch (InterruptedException e) {
              // Nobody is left to answer.
            }
          });
    } catch (RejectedExecutionException e) {
      restartClock.run();
      exchange.fail(
          new EbbException(
              LIMIT_EXCEEDED,
              "%d such requests are in progress, which is the limit; try again.",
              width));
      return Futures.immediateCancelledFuture();
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
