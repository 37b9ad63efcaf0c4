package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;

import io.ebbfs.proto.RoleStatus.Role;

/** Both ZKFCs and their lock. They never tell a namenode that it has lost the lock. */
final class SimZkfc {
  private static final long LOOK_EVERY = 400 * MILLISECOND;

  private final Events events;
  private final Namenodes namenodes;
  private SimNamenode holder;

  SimZkfc(Events events, Namenodes namenodes) {
    this.events = events;
    this.namenodes = namenodes;
    this.holder = namenodes.all().get(0);
  }

  void start() {
    events.after(MILLISECOND, () -> elect(holder));
    new Actor(events).every(LOOK_EVERY, this::look);
  }

  private void look() {
    if (!isHealthy(holder) || holder.run().role().isIdleStandby()) {
      SimNamenode other = namenodes.otherThan(holder);
      if (isHealthy(other)) {
        elect(other);
      } else if (isHealthy(holder)) {
        elect(holder);
      }
    }
  }

  private static boolean isHealthy(SimNamenode namenode) {
    Actor process = namenode.run().process;
    return process.isRunning() && !process.isPaused() && !namenode.log.isCut();
  }

  /** Whatever the other is doing. */
  void elect(SimNamenode namenode) {
    events.log("zkfc", "elects", namenode);
    holder = namenode;
    namenode.run().role().become(Role.ACTIVE, () -> {});
  }

  /** As by 'haadmin -failover'. */
  void handOver() {
    SimNamenode from = holder;
    events.log("zkfc", "asks for a handover from", from);
    from.run().role().become(Role.STANDBY, () -> elect(namenodes.otherThan(from)));
  }
}
