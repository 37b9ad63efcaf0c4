package io.ebbfs.namenode.decommission;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.proto.Blocked.Reason.POLICY_CHANGING;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Follows the drains in progress, and says how each stands. Any thread may use it. */
public final class DrainWatches {
  private final Map<NodeId, DrainWatch> watches = new HashMap<>();
  private final RowStore store;
  private final MonitorInbox monitor;
  private final FileNames files;
  private final Supplier<Config> settings;
  private volatile Map<NodeId, DrainStatus> lastSeen = Map.of();

  /**
   * The monitor's rows and counters at one moment, so that a drain that has ended shows as ended.
   */
  record Look(List<NodeRow> rows, Map<NodeId, DrainProgress> inProgress, long millis) {}

  public DrainWatches(
      RowStore store, MonitorInbox monitor, FileNames files, Supplier<Config> settings) {
    this.store = store;
    this.monitor = monitor;
    this.files = files;
    this.settings = settings;
  }

  /** Looks are taken one at a time, so that no watch sees an older one after a newer. */
  synchronized Look look() throws EbbException {
    Look look =
        await(
            monitor.ask(
                core ->
                    new Look(
                        core.nodes().all().stream().map(Datanode::row).toList(),
                        core.inspector().drains(),
                        System.currentTimeMillis())));
    Map<NodeId, Allowance> allowances =
        store.read(
            rows -> Allowance.ofAll(look.inProgress().values(), rows.get(Counter.MOVE_LIMIT)));
    watches.keySet().retainAll(allowances.keySet());
    look.inProgress()
        .forEach(
            (node, progress) ->
                watchOf(progress)
                    .observe(progress, requireNonNull(allowances.get(node)), look.millis()));
    lastSeen =
        Map.copyOf(
            Maps.transformValues(look.inProgress(), each -> watchOf(each).status(each).build()));
    return look;
  }

  /** The drains in progress at the last look, without what blocks them. It waits for nothing. */
  public Map<NodeId, DrainStatus> lastSeen() {
    return lastSeen;
  }

  private DrainWatch watchOf(DrainProgress progress) {
    NodeRow row = progress.row();
    return watches.compute(
        idOf(row),
        (node, known) -> known != null && known.follows(row) ? known : new DrainWatch(row));
  }

  synchronized boolean isAnyYoung() {
    return watches.values().stream().anyMatch(DrainWatch::isYoung);
  }

  synchronized Optional<DrainWatch.HoldUp> unreportedHoldUp(DrainProgress progress) {
    return watchOf(progress).unreportedHoldUp(progress);
  }

  synchronized void holdUpReported(DrainProgress progress) {
    watchOf(progress).holdUpReported();
  }

  Remedies remedies() throws EbbException {
    return store.read(rows -> new Remedies(rows, settings.get()));
  }

  /** The status of each of these nodes, none of which may be NORMAL or REMOVED. It blocks. */
  public List<DrainStatus> statusOf(List<NodeRow> asked) throws EbbException {
    Look look;
    Map<NodeId, DrainStatus.Builder> moving = new HashMap<>();
    synchronized (this) {
      look = look();
      look.inProgress().forEach((node, each) -> moving.put(node, watchOf(each).status(each)));
    }
    Map<NodeId, NodeRow> latest =
        look.rows().stream()
            .filter(row -> row.hasDrain() || row.hasMaintenance())
            .collect(toMap(NodeRows::idOf, row -> row));
    List<DrainStatus> statuses = new ArrayList<>();
    try (Snapshot rows = store.snapshot()) {
      Supplier<Remedies> remedies = Suppliers.memoize(() -> new Remedies(rows, settings.get()));
      for (NodeRow earlier : asked) {
        NodeRow row = latest.getOrDefault(idOf(earlier), earlier);
        DrainProgress progress = look.inProgress().get(idOf(row));
        if (progress == null) {
          statuses.add(DrainWatch.statusOf(row, DrainEdits.tallyOf(rows, row)).build());
          continue;
        }
        DrainStatus.Builder status = requireNonNull(moving.get(idOf(row)));
        for (Obstacle obstacle : progress.obstacles()) {
          status.addBlocked(remedies.get().blockedBy(obstacle, files));
        }
        if (status.getBlocksLeft() == 0 && rows.get(Counter.RESTAMPING) != 0) {
          status
              .clearEtaSeconds()
              .addBlockedBuilder()
              .setReason(POLICY_CHANGING)
              .setRemedy(remedies.get().of(POLICY_CHANGING));
        }
        statuses.add(status.build());
      }
    }
    return statuses;
  }
}
