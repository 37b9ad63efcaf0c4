package io.ebbfs.namenode.decommission;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.namenode.editlog.Answers.await;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Printable;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.decommission.DrainWatch.HoldUp;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.namenode.replication.Proof;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.NodeRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that follows drains, has the backstop check run, and commits proofs. It changes no
 * block state. An error is confined to the node that it concerns, and the next round tries again.
 */
public final class DecommissionManager implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DecommissionManager.class);
  private static final Duration ROUND = Duration.ofMillis(500);

  /** Work whose failure must not spread. */
  private interface Step {
    void run() throws EbbException;
  }

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("DecommissionManager").build());
  private final Map<NodeId, DrainWatch> watches = new HashMap<>();
  private final MonitorInbox monitor;
  private final NamespaceWriter writer;
  private final FileNames files;
  private final Supplier<Config> settings;
  private final Counter completed;
  private final Counter errors;
  private long auditedAtNanos = System.nanoTime();

  public DecommissionManager(
      MonitorInbox monitor,
      NamespaceWriter writer,
      FileNames files,
      Supplier<Config> settings,
      MetricRegistry metrics) {
    this.monitor = monitor;
    this.writer = writer;
    this.files = files;
    this.settings = settings;
    this.completed = metrics.counter("drains.completed");
    this.errors = metrics.counter("drains.errors");
  }

  public void start() {
    var unused =
        thread.scheduleWithFixedDelay(
            () -> contain("the drains", this::round), 0, ROUND.toMillis(), MILLISECONDS);
  }

  /** May be called from the monitor's thread. */
  public void commit(Proof proof) {
    thread.execute(
        () ->
            contain(
                "the proof for " + proof.node(),
                () ->
                    await(writer.submit(tx -> DrainEdits.commit(tx, proof)))
                        .ifPresent(this::announce)));
  }

  private void announce(NodeRow row) {
    completed.inc();
    DrainRow drain = row.getDrain();
    LOG.info(
        "{} is decommissioned after {}: its {} ({}) are safe without it, and it can be removed.",
        Printable.of(NodeRows.nameOf(row)),
        Units.time(
            Duration.ofMillis(Math.max(0, drain.getFinishedMillis() - drain.getStartedMillis()))),
        count(drain.getBlocksTotal(), "block"),
        Units.size(drain.getBytesTotal()));
  }

  /** The status of each of these nodes, which must be draining or decommissioned. It may block. */
  public List<DrainStatus> statusOf(List<NodeRow> rows) throws EbbException {
    // Rows and counters from one moment, so that a drain that has just ended shows as ended.
    record Look(List<NodeRow> rows, Map<NodeId, DrainProgress> inProgress) {}
    Look look =
        await(
            monitor.ask(
                core ->
                    new Look(
                        rows.stream().map(row -> latest(core, row)).toList(),
                        core.inspector().drains())));
    List<DrainStatus> statuses = new ArrayList<>();
    for (NodeRow row : look.rows()) {
      DrainProgress progress = look.inProgress().get(NodeRows.idOf(row));
      statuses.add(progress == null ? DrainWatch.statusOf(row).build() : statusOf(progress));
    }
    return statuses;
  }

  private static NodeRow latest(MonitorCore core, NodeRow row) {
    Datanode node = core.nodes().find(NodeRows.idOf(row));
    return node != null && node.row().hasDrain() ? node.row() : row;
  }

  private synchronized DrainStatus statusOf(DrainProgress progress) throws EbbException {
    return watch(progress).status(progress, files);
  }

  private DrainWatch watch(DrainProgress progress) {
    NodeRow row = progress.row();
    DrainWatch watch =
        watches.compute(
            NodeRows.idOf(row),
            (node, known) -> known != null && known.follows(row) ? known : new DrainWatch(row));
    watch.observe(progress, System.currentTimeMillis());
    return watch;
  }

  private void round() throws EbbException {
    Map<NodeId, DrainProgress> inProgress = await(monitor.ask(core -> core.inspector().drains()));
    synchronized (this) {
      watches.keySet().retainAll(inProgress.keySet());
    }
    for (DrainProgress progress : inProgress.values()) {
      contain("the drain of " + NodeRows.nameOf(progress.row()), () -> reportHoldUp(progress));
    }
    Config config = settings.get();
    if (System.nanoTime() - auditedAtNanos
        >= config.get(Settings.DECOMMISSION_INTERVAL).toNanos()) {
      auditedAtNanos = System.nanoTime();
      int width = config.get(Settings.DECOMMISSION_NODES).orElse(Integer.MAX_VALUE);
      monitor.tell(core -> core.auditDrains(width));
    }
  }

  private synchronized void reportHoldUp(DrainProgress progress) throws EbbException {
    DrainWatch watch = watch(progress);
    HoldUp holdUp = watch.unreportedHoldUp(progress, System.currentTimeMillis()).orElse(null);
    if (holdUp == null) {
      return;
    }
    Optional<String> file = files.of(holdUp.block());
    Optional<String> replicas = await(monitor.ask(core -> replicasOf(core, holdUp.block())));
    if (file.isPresent() && replicas.isPresent()) {
      watch.holdUpReported();
      LOG.warn(
          "The drain of {} is held up by {} of {} ({}): {}",
          Printable.of(NodeRows.nameOf(progress.row())),
          holdUp.block(),
          Printable.of(file.get()),
          replicas.get(),
          holdUp.why());
    }
  }

  private static Optional<String> replicasOf(MonitorCore core, BlockId id) {
    Block block = core.blocks().find(id);
    if (block == null) {
      return Optional.empty();
    }
    Health health = Health.of(block, core.nodes().topology());
    return Optional.of(
        "%sreplicas: %d required, %d staying, %d leaving, %d unreadable"
            .formatted(
                block.isOpen() ? "being written; " : "",
                health.required().copies(),
                health.staying().copies(),
                health.readable() - health.staying().copies(),
                block.replicas().size() - health.readable()));
  }

  private void contain(String what, Step step) {
    try {
      step.run();
    } catch (EbbException | RuntimeException e) {
      if (e instanceof EbbException expected
          && (expected.isRetryable() || expected.code() == ErrorCode.SAFE_MODE)) {
        return; // The namenode is stopping, overloaded or out of disk: no fault of this node's.
      }
      errors.inc();
      LOG.error("Could not check {}; trying again shortly", Printable.of(what), e);
    }
  }

  @Override
  public void close() {
    thread.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(thread);
  }
}
