package io.ebbfs.namenode;

import static io.ebbfs.namenode.editlog.Answers.await;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.admission.AppliedHosts;
import io.ebbfs.namenode.admission.HostsRefresh;
import io.ebbfs.namenode.decommission.AdminEdits;
import io.ebbfs.namenode.decommission.DecommissionManager;
import io.ebbfs.namenode.decommission.DrainWatches;
import io.ebbfs.namenode.decommission.ShortfallRefusal;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.Epochs;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.events.Webhooks;
import io.ebbfs.namenode.ha.Duties;
import io.ebbfs.namenode.hosts.Resolver;
import io.ebbfs.namenode.mirroring.Dispatcher;
import io.ebbfs.namenode.monitor.DiskGuard;
import io.ebbfs.namenode.monitor.EditFeed;
import io.ebbfs.namenode.monitor.JournalingOutbox;
import io.ebbfs.namenode.monitor.LiveSettings;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.monitor.MonitoredBlocks;
import io.ebbfs.namenode.monitor.ReplicationMonitor;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.namespace.BlockOwners;
import io.ebbfs.namenode.namespace.Housekeeper;
import io.ebbfs.namenode.namespace.Leases;
import io.ebbfs.namenode.namespace.RunningTime;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.namenode.tokens.Revocations;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The namenode's state machines and workers, started in order. A standby runs them all too. */
final class Machinery implements Duties {
  final Config config;
  final RowStore store;
  final NamespaceWriter writer;
  final MonitorInbox inbox = new MonitorInbox();
  final MonitorCore core;
  final ReplicationMonitor monitor;
  final BlockLayer blocks;
  final LiveSettings settings;
  final DrainWatches watches;
  final Leases leases;
  final Housekeeper housekeeper;
  final Dispatcher dispatcher;
  final AppliedHosts applied = new AppliedHosts();
  final AdminEdits edits;
  final ShortfallRefusal refusal = new ShortfallRefusal(inbox, this::fileOf);
  final HostsRefresh hosts;
  final Revocations revocations;

  private final List<Consumer<Edit>> editListeners = new CopyOnWriteArrayList<>();
  private final Webhooks webhooks;

  /** It does no {@link Duties} yet. For a pair, it starts as the standby. */
  Machinery(
      Config config,
      RowStore store,
      Resolver resolver,
      InstantSource clock,
      MetricRegistry metrics,
      Lifetime life)
      throws EbbException {
    this.config = config;
    this.store = store;
    boolean paired = NamenodeAddress.isPair(config);
    writer = new NamespaceWriter(store, clock, this::publish, metrics);
    life.onStop(writer::close);
    life.endWith(writer.ended());
    if (paired) {
      writer.standBy();
    } else {
      await(writer.submit(Epochs::begin));
    }

    webhooks = new Webhooks(store, writer, Webhooks.TIMEOUT, metrics);
    webhooks.suspend();
    webhooks.configure(config.get(Settings.WEBHOOKS));
    editListeners.add(webhooks::applied);
    life.onStop(webhooks::close);
    settings = new LiveSettings(config, inbox, webhooks);
    watches = new DrainWatches(store, inbox, this::fileOf, settings::current);
    DecommissionManager decommission =
        new DecommissionManager(inbox, writer, watches, this::fileOf, settings::current, metrics);

    JournalingOutbox outbox = new JournalingOutbox(writer, decommission::commit);
    core = new MonitorCore(config, new SplittableRandom(), outbox, System.nanoTime());
    if (paired) {
      core.startAsStandby();
    } else {
      // Before any drain can finish, so that a new URL misses none.
      webhooks.resume();
    }
    // No row that the monitor follows changes between the snapshot and the first edit it is told
    // of.
    editListeners.add(edit -> inbox.tell(running -> EditFeed.apply(running, edit)));
    try (Snapshot rows = store.snapshot()) {
      EditFeed.load(core, rows);
      revocations = new Revocations(rows);
    }
    editListeners.add(revocations::applied);
    monitor = new ReplicationMonitor(core, inbox);
    monitor.start();
    life.endWith(monitor.ended());
    life.onStop(monitor::close);
    decommission.start();
    life.onStop(decommission::close);

    blocks = new MonitoredBlocks(core, inbox, new Random(), config.get(Settings.MIN_REPLICATION));
    DiskGuard diskGuard = new DiskGuard(store::freeBytes, settings::current, inbox, metrics);
    diskGuard.start();
    life.onStop(diskGuard::close);

    leases = new Leases(config, new RunningTime(System::nanoTime));
    housekeeper = new Housekeeper(store, writer, blocks, leases, metrics);
    editListeners.add(housekeeper::applied);
    housekeeper.start();
    life.onStop(housekeeper::close);
    dispatcher = new Dispatcher(store, writer, blocks, metrics);
    editListeners.add(dispatcher::applied);
    dispatcher.start();
    life.onStop(dispatcher::close);

    edits = new AdminEdits(writer, inbox);
    hosts = new HostsRefresh(store, edits, applied, refusal, resolver, config);
  }

  @Override
  public void begin() throws EbbException {
    leases.startAfresh();
    webhooks.resume();
    hosts.applyIfNeverApplied();
    hosts.witnessOwnFiles();
  }

  @Override
  public void end() {
    webhooks.suspend();
  }

  void publish(Edit edit) {
    editListeners.forEach(listener -> listener.accept(edit));
  }

  Optional<String> fileOf(BlockId block) throws EbbException {
    return store.read(rows -> BlockOwners.pathOf(rows, block));
  }
}
