package io.ebbfs.namenode.monitor;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Answers;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.ErrorCode;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The way to the monitor's core from any other thread. Events run in the order in which they were
 * posted, so whatever follows a committed edit finds that edit applied. Their number is bounded by
 * their sources: permits, credit, and callers that wait for an answer.
 */
public final class MonitorInbox {
  /** An event, and what to do if the monitor stops before it has run. */
  record Event(Consumer<MonitorCore> action, Runnable whenDropped) {}

  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private volatile boolean closed;

  /** An exception in the action is a broken invariant, and stops the namenode. */
  public void tell(Consumer<MonitorCore> action) {
    post(new Event(action, () -> {}));
  }

  /** The answer completes on the monitor's thread, so what follows it must not block. */
  public <T> CompletableFuture<T> ask(Function<MonitorCore, T> question) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    post(
        new Event(
            core -> {
              try {
                answer.complete(question.apply(core));
              } catch (RuntimeException e) {
                answer.completeExceptionally(e);
              }
            },
            () ->
                answer.completeExceptionally(
                    new EbbException(ErrorCode.NOT_READY, "The namenode is stopping."))));
    return answer;
  }

  /**
   * Waits for an edit, and then for the monitor to apply it. Writes are placed by the monitor's
   * tables, and one that follows an operator's command must find what that has allowed.
   */
  public <T> T awaitApplied(CompletableFuture<T> edit) throws EbbException {
    T outcome = Answers.await(edit);
    // The edit stands even if the monitor has stopped.
    return Answers.await(ask(core -> outcome).exceptionally(stopped -> outcome));
  }

  private void post(Event event) {
    events.add(event);
    if (closed) {
      close();
    }
  }

  public boolean isEmpty() {
    return events.isEmpty();
  }

  /** Runs the oldest event, for a driver that has no thread to wait with. There must be one. */
  public void runNext(MonitorCore core) {
    events.remove().action().accept(core);
  }

  @Nullable Event poll(Duration wait) throws InterruptedException {
    return events.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
  }

  void close() {
    closed = true;
    for (Event event = events.poll(); event != null; event = events.poll()) {
      event.whenDropped().run();
    }
  }
}
