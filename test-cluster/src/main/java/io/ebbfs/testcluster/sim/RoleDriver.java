package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MICROSECOND;

import com.google.common.collect.Comparators;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.ha.RoleKeeper;
import io.ebbfs.proto.RoleStatus.Role;
import java.time.Duration;
import java.util.function.Function;

/** Stands in for the thread of a real {@link RoleKeeper}. */
final class RoleDriver {
  private static final long UNPLANNED = Long.MAX_VALUE;

  final RoleKeeper keeper;

  private final Events events;
  private final Actor process;
  private final SimLog.Access log;
  private final Runnable afterStep;
  private long stepAt = UNPLANNED;
  private int requests;

  /** The keeper is made with the way to wake this driver. */
  RoleDriver(
      Events events,
      Actor process,
      SimLog.Access log,
      Function<Runnable, RoleKeeper> keeper,
      Runnable afterStep) {
    this.events = events;
    this.process = process;
    this.log = log;
    this.afterStep = afterStep;
    this.keeper = keeper.apply(this::wake);
    log.onNews = this::wake;
    wake();
  }

  /** {@code then} runs if it succeeds. */
  void become(Role role, Runnable then) {
    requests++;
    var unused =
        keeper
            .become(role, "")
            .whenComplete(
                (reached, failure) -> {
                  requests--;
                  if (failure == null) {
                    events.after(0, then);
                  }
                });
  }

  boolean isIdleStandby() {
    return requests == 0 && keeper.status().getRole() == Role.STANDBY;
  }

  private void wake() {
    planStep(Duration.ZERO);
  }

  private void planStep(Duration rest) {
    long at = events.now() + rest.toNanos() + events.about(100 * MICROSECOND);
    if (at < stepAt) {
      stepAt = at;
      process.after(at - events.now(), () -> step(at));
    }
  }

  private void step(long plannedFor) {
    if (plannedFor != stepAt) {
      return;
    }
    stepAt = UNPLANNED;
    try {
      planStep(Comparators.max(keeper.step(), log.takeWait()));
    } catch (EbbException e) {
      events.crashed(e);
    }
    afterStep.run();
  }
}
