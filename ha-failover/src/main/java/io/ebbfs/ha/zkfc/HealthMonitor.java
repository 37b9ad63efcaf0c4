package io.ebbfs.ha.zkfc;

import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;
import static io.ebbfs.proto.ErrorCode.VERSION_MISMATCH;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import com.google.common.base.Stopwatch;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.RoleStatus;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Checks on a ZKFC's own namenode. The watch only says when to check: its messages could overtake
 * the answers to calls, so every status that is acted on is one that was just asked for.
 */
final class HealthMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(HealthMonitor.class);
  private static final Set<ErrorCode> REFUSALS =
      Set.of(UNAUTHENTICATED, PERMISSION_DENIED, VERSION_MISMATCH);

  private final NamenodeLine line;
  private final Duration timeout;
  private final Runnable news;
  private final Counter failedChecks;
  private volatile boolean watching;
  private volatile boolean healthy;
  private String condition = "";
  private final Stopwatch refused = Stopwatch.createUnstarted();

  /** {@code news} is run, on any thread, when the namenode changes or dies. */
  HealthMonitor(NamenodeLine line, Duration timeout, MetricRegistry metrics, Runnable news) {
    this.line = line;
    this.timeout = timeout;
    this.news = news;
    this.failedChecks = metrics.counter("zkfc.checks.unanswered");
    metrics.register("zkfc.namenode.healthy", (Gauge<Integer>) () -> healthy ? 1 : 0);
  }

  /** Empty if the namenode does not answer. */
  Optional<RoleStatus> check(boolean inElection) {
    try {
      RoleStatus status = line.checkHealth(inElection, timeout);
      refused.reset();
      if (!watching) {
        watching = true;
        line.watchRole(new Watch());
      }
      healthy = status.getUnhealthy().isEmpty();
      note(describe(status));
      return Optional.of(status);
    } catch (EbbException e) {
      failedChecks.inc();
      healthy = false;
      if (!REFUSALS.contains(e.code())) {
        refused.reset();
      } else if (!refused.isRunning()) {
        refused.start();
      }
      if (!line.isClosed()) {
        note(describe(e));
      }
      return Optional.empty();
    }
  }

  /** Empty unless the last check was refused, which says nothing of the namenode's health. */
  Optional<Duration> refusedFor() {
    return refused.isRunning() ? Optional.of(refused.elapsed()) : Optional.empty();
  }

  /** What the last check found, in a sentence. */
  String condition() {
    return condition;
  }

  private void note(String found) {
    if (!found.equals(condition)) {
      LOG.atLevel(refused.isRunning() ? Level.ERROR : Level.INFO).log("{}", found);
    }
    condition = found;
  }

  private static String describe(RoleStatus status) {
    if (!status.getUnhealthy().isEmpty()) {
      return status.getId() + " is unhealthy. " + status.getUnhealthy();
    }
    return status.getId()
        + (status.getCanTakeOver() ? " is healthy." : " is catching up with the log.");
  }

  private String describe(EbbException failure) {
    String id = line.namenode().id();
    if (REFUSALS.contains(failure.code())) {
      return "%s and its ZKFC do not accept each other; run both from one conf directory. %s"
          .formatted(id, failure.getMessage());
    }
    if (failure.code() != UNREACHABLE) {
      return id + " fails its health check. " + failure.getMessage();
    }
    return Status.fromThrowable(failure).getCode() == Status.Code.DEADLINE_EXCEEDED
        ? "%s gave no answer for %s.".formatted(id, Units.time(timeout))
        : "%s's process is gone from %s.".formatted(id, line.namenode().address());
  }

  private final class Watch implements StreamObserver<RoleStatus> {
    private boolean began;

    @Override
    public void onNext(RoleStatus status) {
      began = true;
      news.run();
    }

    @Override
    public void onError(Throwable failure) {
      onCompleted();
    }

    @Override
    public void onCompleted() {
      watching = false;
      // One that is refused outright is tried again at the next check, not in a tight loop.
      if (began) {
        news.run();
      }
    }
  }
}
