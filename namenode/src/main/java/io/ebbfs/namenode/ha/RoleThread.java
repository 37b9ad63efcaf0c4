package io.ebbfs.namenode.ha;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.RoleStatus.Role;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The thread that drives a {@link RoleKeeper}. */
public final class RoleThread implements AutoCloseable {
  private static final Duration HANDOVER_WAIT = Duration.ofSeconds(3);

  private final Semaphore news = new Semaphore(0);
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final Thread thread = new Thread(this::run, "RoleKeeper");
  private final RoleKeeper keeper;
  private final Runnable afterStep;
  private volatile boolean closing;

  /** The keeper is made with the way to wake this thread. */
  public RoleThread(Function<Runnable, RoleKeeper> keeper, Runnable afterStep) {
    this.keeper = keeper.apply(news::release);
    this.afterStep = afterStep;
  }

  public RoleKeeper keeper() {
    return keeper;
  }

  public void start() {
    thread.start();
  }

  /** Fails with NOT_FOUND if the log has been trimmed past the rows, or with a broken invariant. */
  public CompletableFuture<Void> ended() {
    return ended;
  }

  private void run() {
    try {
      while (!closing) {
        Duration rest = keeper.step();
        afterStep.run();
        boolean unused = Uninterruptibles.tryAcquireUninterruptibly(news, rest);
        news.drainPermits();
      }
      ended.complete(null);
    } catch (EbbException | RuntimeException | Error e) {
      ended.completeExceptionally(e);
    } finally {
      keeper.abandon();
    }
  }

  /** An active hands over first, so that its successor has no lease to wait out. */
  @Override
  public void close() {
    if (thread.isAlive()) {
      keeper
          .become(Role.STANDBY, "It is stopping.")
          .completeOnTimeout(Role.STANDBY, HANDOVER_WAIT.toMillis(), TimeUnit.MILLISECONDS)
          .exceptionally(failure -> Role.STANDBY)
          .join();
    }
    closing = true;
    news.release();
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
