package io.ebbfs.namenode.ha;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Schema.Fact;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.monitor.ReplicationMonitor;
import io.ebbfs.namenode.replication.SafeMode;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.RoleStatus.Role;
import io.ebbfs.proto.ZkfcStatus;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Says how a namenode stands, from what any thread may read, so it waits behind no other work. */
public final class RoleReporter {
  /** Far longer than any turn or edit takes on a machine that works. */
  private static final Duration STUCK_AFTER = Duration.ofSeconds(30);

  private final Set<Consumer<RoleStatus>> watchers = new LinkedHashSet<>();
  private final RowStore store;
  private final SafeMode safeMode;
  private final ReplicationMonitor monitor;
  private volatile @Nullable RoleKeeper keeper;
  private volatile boolean watched;
  private volatile boolean inElection;
  private List<Object> lastTold = List.of();

  public RoleReporter(RowStore store, SafeMode safeMode, ReplicationMonitor monitor) {
    this.store = store;
    this.safeMode = safeMode;
    this.monitor = monitor;
  }

  /** Without a keeper, the namenode is alone. */
  public void follow(RoleKeeper roles) {
    keeper = roles;
  }

  public RoleStatus status() throws EbbException {
    RoleKeeper roles = keeper;
    RoleStatus.Builder status =
        roles == null
            ? RoleStatus.newBuilder().setRole(Role.ACTIVE).setCanTakeOver(true)
            : roles.status();
    try (Snapshot rows = store.snapshot()) {
      return status
          .setClusterId(rows.require(Schema.FACTS, Fact.CLUSTER_ID))
          .setEpoch(rows.get(Counter.EPOCH))
          .setTxid(rows.get(Counter.TXID))
          .setUnhealthy(illness())
          .setHot(isHot(status))
          .setWatched(watched)
          .setOutOfElection(watched && !inElection)
          .build();
    }
  }

  public RoleStatus checkedBy(ZkfcStatus zkfc) throws EbbException {
    inElection = zkfc.getInElection();
    return status();
  }

  private boolean isHot(RoleStatus.Builder status) {
    return status.getCanTakeOver() && !safeMode.isStarting();
  }

  private String illness() {
    RoleKeeper roles = keeper;
    if (monitor.sinceLastTurn().compareTo(STUCK_AFTER) > 0) {
      return "Its ReplicationMonitor has been stuck for over " + Units.time(STUCK_AFTER) + ".";
    } else if (roles != null && roles.sinceRenewal().compareTo(STUCK_AFTER) > 0) {
      return "No edit has succeeded for over " + Units.time(STUCK_AFTER) + ".";
    }
    return safeMode.diskLow();
  }

  public synchronized void watch(Consumer<RoleStatus> watcher) throws EbbException {
    watchers.add(watcher);
    watched = true;
    watcher.accept(status());
  }

  public synchronized void unwatch(Consumer<RoleStatus> watcher) {
    watchers.remove(watcher);
    watched = !watchers.isEmpty();
  }

  /** Tells the watchers of a change that a ZKFC would act on. */
  public synchronized void tellNews() {
    RoleKeeper roles = keeper;
    if (roles == null) {
      return;
    }
    RoleStatus.Builder own = roles.status();
    List<Object> gist = List.of(own.getRole(), own.getCanTakeOver(), isHot(own), illness());
    if (!gist.equals(lastTold)) {
      lastTold = gist;
      try {
        RoleStatus status = status();
        List.copyOf(watchers).forEach(watcher -> watcher.accept(status));
      } catch (EbbException stopping) {
        watchers.clear();
      }
    }
  }
}
