package io.ebbfs.namenode.decommission;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.namenode.editlog.NodeRows.isEvacuating;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.Worker;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Printable;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.decommission.DrainWatch.HoldUp;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.namenode.replication.Proof;
import io.ebbfs.proto.ErrorCode;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that follows drains, saves their counts, ends maintenance windows and has the backstop
 * check run; it also commits proofs. It changes no block state. An error is confined to the node
 * that it concerns, and the next round tries again.
 */
public final class DecommissionManager implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DecommissionManager.class);
  private static final Duration ROUND = Duration.ofMillis(500);
  private static final Duration QUICK_ROUND = Duration.ofMillis(100);
  private static final Duration SAVE_EVERY = Duration.ofSeconds(2);

  /** Work whose failure must not spread. */
  private interface Step {
    void run() throws EbbException;
  }

  private final Queue<Proof> proofs = new ConcurrentLinkedQueue<>();
  private final MonitorInbox monitor;
  private final NamespaceWriter writer;
  private final DrainWatches watches;
  private final FileNames files;
  private final Supplier<Config> settings;
  private final Counter errors;
  private final Worker worker;
  private long auditedAtNanos = System.nanoTime();
  private long savedAtNanos = System.nanoTime();

  public DecommissionManager(
      MonitorInbox monitor,
      NamespaceWriter writer,
      DrainWatches watches,
      FileNames files,
      Supplier<Config> settings,
      MetricRegistry metrics) {
    this.monitor = monitor;
    this.writer = writer;
    this.watches = watches;
    this.files = files;
    this.settings = settings;
    this.errors = metrics.counter("drains.errors");
    this.worker = new Worker("DecommissionManager", metrics, this::round);
  }

  public void start() {
    worker.start();
  }

  /** May be called from the monitor's thread. */
  public void commit(Proof proof) {
    proofs.add(proof);
    worker.wake();
  }

  private Duration round() throws EbbException {
    commitProofs();
    DrainWatches.Look look = watches.look();
    if (look.rows().stream().anyMatch(row -> Maintenance.hasExpired(row, look.millis()))) {
      contain(
          "the maintenance windows",
          () -> AdminEdits.logged(await(writer.submit(Maintenance::closeExpired))));
    }
    for (DrainProgress progress : look.inProgress().values()) {
      contain("the drain of " + nameOf(progress.row()), () -> reportHoldUp(progress));
    }
    if (System.nanoTime() - savedAtNanos >= SAVE_EVERY.toNanos()) {
      savedAtNanos = System.nanoTime();
      contain("the drains' counts", () -> saveTallies(look.inProgress()));
    }
    Config config = settings.get();
    if (System.nanoTime() - auditedAtNanos
        >= config.get(Settings.DECOMMISSION_INTERVAL).toNanos()) {
      auditedAtNanos = System.nanoTime();
      int width = config.get(Settings.DECOMMISSION_NODES).orElse(Integer.MAX_VALUE);
      monitor.tell(core -> core.auditDrains(width));
    }
    return watches.isAnyYoung() ? QUICK_ROUND : ROUND;
  }

  /** All are submitted before any is waited for, so that they share a sync. */
  private void commitProofs() {
    Map<Proof, CompletableFuture<Optional<String>>> commits = new LinkedHashMap<>();
    for (int waiting = proofs.size(); waiting > 0; waiting--) {
      commits.computeIfAbsent(
          proofs.remove(), proof -> writer.submit(tx -> DrainEdits.commit(tx, proof)));
    }
    commits.forEach(
        (proof, commit) ->
            contain(
                "the proof for " + proof.node(),
                () -> await(commit).ifPresent(news -> LOG.info("{}", Printable.of(news)))));
  }

  private void saveTallies(Map<NodeId, DrainProgress> drains) throws EbbException {
    if (drains.isEmpty()) {
      return;
    }
    await(
        writer.submit(
            tx -> {
              drains.forEach((node, drain) -> DrainEdits.saveTally(tx, node, drain.tally()));
              return true;
            }));
  }

  private void reportHoldUp(DrainProgress progress) throws EbbException {
    HoldUp holdUp = watches.unreportedHoldUp(progress).orElse(null);
    // A standby's map lags behind, so what seems lost there may be only on its way.
    if (holdUp == null || await(monitor.ask(core -> core.safeMode().isStandby()))) {
      return;
    }
    Optional<String> file = files.of(holdUp.block());
    Optional<String> replicas = await(monitor.ask(core -> replicasOf(core, holdUp.block())));
    if (file.isPresent() && replicas.isPresent()) {
      Remedies remedies = watches.remedies();
      watches.holdUpReported(progress);
      LOG.warn(
          "The {} of {} is held up by {} of {} ({}): {}",
          isEvacuating(progress.row()) ? "drain" : "maintenance",
          Printable.of(nameOf(progress.row())),
          holdUp.block(),
          Printable.of(file.get()),
          replicas.get(),
          Printable.of(
              holdUp
                  .reason()
                  .map(reason -> reason + ". " + remedies.of(reason))
                  .orElse("nothing has moved for a while.")));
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
    worker.close();
    contain("the drains' counts", () -> saveTallies(watches.look().inProgress()));
  }
}
