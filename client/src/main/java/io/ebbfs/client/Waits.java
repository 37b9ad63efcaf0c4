package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.RpcErrors;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waiting that an interrupt ends. The thread stays interrupted. */
final class Waits {
  private Waits() {}

  static void pause(Duration time) throws EbbException {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw endedBy(e);
    }
  }

  static boolean isDoneWithin(Future<?> reply, Duration time) throws EbbException {
    try {
      reply.get(time.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException | TimeoutException e) {
      return reply.isDone();
    } catch (InterruptedException e) {
      throw endedBy(e);
    }
    return true;
  }

  static <R> R replyOf(Future<R> call, String peer) throws EbbException {
    try {
      return call.get();
    } catch (ExecutionException e) {
      throw RpcErrors.fromStatus(e, peer);
    } catch (InterruptedException e) {
      throw endedBy(e);
    }
  }

  /** Call this before blaming a server for a failed call. */
  static void checkNotInterrupted() throws EbbException {
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
  }

  static EbbException endedBy(InterruptedException interrupt) {
    Thread.currentThread().interrupt();
    return interrupted().causedBy(interrupt);
  }

  private static EbbException interrupted() {
    return new EbbException(IO_ERROR, "The thread was interrupted while it waited for Ebb.");
  }
}
