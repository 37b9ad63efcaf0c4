package io.ebbfs.namenode.status;

import static io.ebbfs.namenode.editlog.Answers.await;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.Inspector;
import io.ebbfs.proto.ErrorCode;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A question to the monitor that is given up after a short wait. Those who ask at the same time
 * share one answer, so questions do not pile up before a monitor that is stuck.
 */
final class Glance<T> {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final MonitorInbox monitor;
  private final Function<Inspector, T> question;
  private @Nullable CompletableFuture<T> asked;

  Glance(MonitorInbox monitor, Function<Inspector, T> question) {
    this.monitor = monitor;
    this.question = question;
  }

  T take() throws EbbException {
    return await(
            ask()
                .thenApply(Optional::of)
                .completeOnTimeout(Optional.empty(), PATIENCE.toMillis(), TimeUnit.MILLISECONDS))
        .orElseThrow(
            () ->
                new EbbException(
                    ErrorCode.NOT_READY,
                    "The namenode's ReplicationMonitor has not answered in %d s; try again.",
                    PATIENCE.toSeconds()));
  }

  private synchronized CompletableFuture<T> ask() {
    if (asked == null || asked.isDone()) {
      asked = monitor.ask(core -> question.apply(core.inspector()));
    }
    return asked;
  }
}
