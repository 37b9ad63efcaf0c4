package io.ebbfs.namenode;

import static io.ebbfs.namenode.editlog.Answers.await;

import com.codahale.metrics.MetricRegistry;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.namenode.admission.AppliedHosts;
import io.ebbfs.namenode.admission.HostsDrift;
import io.ebbfs.namenode.admission.HostsRefresh;
import io.ebbfs.namenode.admission.Registrar;
import io.ebbfs.namenode.commands.DrainCommands;
import io.ebbfs.namenode.commands.NodeCommands;
import io.ebbfs.namenode.decommission.AdminEdits;
import io.ebbfs.namenode.decommission.DecommissionManager;
import io.ebbfs.namenode.decommission.DrainWatches;
import io.ebbfs.namenode.decommission.ShortfallRefusal;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.Epochs;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.events.Recorder;
import io.ebbfs.namenode.events.Webhooks;
import io.ebbfs.namenode.explain.Explainer;
import io.ebbfs.namenode.forecast.Forecaster;
import io.ebbfs.namenode.hosts.Resolver;
import io.ebbfs.namenode.monitor.DiskGuard;
import io.ebbfs.namenode.monitor.EditFeed;
import io.ebbfs.namenode.monitor.JournalingOutbox;
import io.ebbfs.namenode.monitor.LiveSettings;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.monitor.MonitoredBlocks;
import io.ebbfs.namenode.monitor.ReplicationMonitor;
import io.ebbfs.namenode.monitor.SafeModeSwitch;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.namespace.BlockOwners;
import io.ebbfs.namenode.namespace.Housekeeper;
import io.ebbfs.namenode.namespace.Leases;
import io.ebbfs.namenode.namespace.Namespace;
import io.ebbfs.namenode.namespace.RunningTime;
import io.ebbfs.namenode.pools.BalancerSwitch;
import io.ebbfs.namenode.pools.PolicyAdmin;
import io.ebbfs.namenode.pools.PoolAdmin;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.namenode.rpc.AdminRpc;
import io.ebbfs.namenode.rpc.BackupRpc;
import io.ebbfs.namenode.rpc.Caller;
import io.ebbfs.namenode.rpc.DiagnosticRpc;
import io.ebbfs.namenode.rpc.DrainRpc;
import io.ebbfs.namenode.rpc.EventRpc;
import io.ebbfs.namenode.rpc.FileRpc;
import io.ebbfs.namenode.rpc.FsckRpc;
import io.ebbfs.namenode.rpc.HeartbeatRpc;
import io.ebbfs.namenode.rpc.PoolRpc;
import io.ebbfs.namenode.status.ClusterStatus;
import io.ebbfs.namenode.status.MonitorGauges;
import io.grpc.BindableService;
import io.grpc.Server;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts the parts of a namenode in order, and stops them in reverse. */
public final class NameNode implements Daemon {
  private final MetricRegistry metrics = new MetricRegistry();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private final List<Consumer<Edit>> editListeners = new CopyOnWriteArrayList<>();
  private final MonitorInbox inbox = new MonitorInbox();
  private final Deque<Runnable> stops;
  private final Config config;
  private final RowStore store;
  private final NamespaceWriter writer;
  private final HostAndPort address;

  public static boolean isFormatted(Config config) {
    return RowStore.isFormatted(config.get(Settings.NAME_DIR));
  }

  /** Begins a new cluster and returns its id. It refuses a directory that holds anything. */
  public static String format(Config config) throws EbbException {
    return RowStore.format(config.get(Settings.NAME_DIR), Namespace::format);
  }

  /** As {@link #format}, with the namespace of a backup. */
  public static void restore(Config config, Path backup) throws EbbException {
    RowStore.restore(config.get(Settings.NAME_DIR), backup);
  }

  public static NameNode start(Config config) throws EbbException {
    return start(config, Resolver.SYSTEM);
  }

  /** The resolver looks up those entries of hosts files that match no datanode as they stand. */
  public static NameNode start(Config config, Resolver resolver) throws EbbException {
    Deque<Runnable> stops = new ArrayDeque<>();
    try {
      return new NameNode(config, resolver, stops);
    } catch (EbbException | RuntimeException e) {
      stops.forEach(Runnable::run);
      throw e;
    }
  }

  private NameNode(Config config, Resolver resolver, Deque<Runnable> stops) throws EbbException {
    this.config = config;
    this.stops = stops;
    store = RowStore.open(config.get(Settings.NAME_DIR));
    stops.push(store::close);
    Network network = new Network("namenode");
    stops.push(network::close);
    writer = new NamespaceWriter(store, InstantSource.system(), this::publish, metrics);
    stops.push(writer::close);
    endWith(writer.ended());
    await(writer.submit(Epochs::begin));

    Server server = network.serve(config, Settings.NAMENODE_ADDRESS, startServices(resolver));
    stops.push(server::shutdownNow);
    address =
        HostAndPort.fromParts(config.get(Settings.NAMENODE_ADDRESS).getHost(), server.getPort());
  }

  private BindableService[] startServices(Resolver resolver) throws EbbException {
    LiveSettings settings = new LiveSettings(config, inbox, startWebhooks());
    DrainWatches watches = new DrainWatches(store, inbox, this::fileOf, settings::current);
    DecommissionManager decommission =
        new DecommissionManager(inbox, writer, watches, this::fileOf, settings::current, metrics);
    MonitorCore core = startMonitor(decommission);
    BlockLayer blocks =
        new MonitoredBlocks(core, inbox, new Random(), config.get(Settings.MIN_REPLICATION));

    DiskGuard diskGuard = new DiskGuard(store::freeBytes, settings::current, inbox, metrics);
    diskGuard.start();
    stops.push(diskGuard::close);

    Leases leases = new Leases(config, new RunningTime(System::nanoTime));
    Housekeeper housekeeper = new Housekeeper(store, writer, blocks, leases, metrics);
    editListeners.add(housekeeper::applied);
    housekeeper.start();
    stops.push(housekeeper::close);

    AppliedHosts applied = new AppliedHosts();
    AdminEdits edits = new AdminEdits(writer, inbox);
    ShortfallRefusal refusal = new ShortfallRefusal(inbox, this::fileOf);
    HostsRefresh hosts = new HostsRefresh(store, edits, applied, refusal, resolver, config);
    hosts.applyIfNeverApplied();
    ClusterStatus status =
        new ClusterStatus(
            store, inbox, watches, new HostsDrift(applied, config), housekeeper::isIdle);
    Forecaster forecaster = new Forecaster(store, inbox, blocks, settings::current);

    Executor admin = threads("admin", 8);
    Executor treeWalks = threads("tree-walk", 2);
    Recorder events = new Recorder(writer);
    return new BindableService[] {
      Caller.shownTo(new FileRpc(store, writer, blocks, leases, config, treeWalks)),
      Caller.shownTo(new DiagnosticRpc(store, blocks, inbox, treeWalks, events, admin)),
      new FsckRpc(store, blocks, treeWalks),
      Caller.shownTo(new BackupRpc(store, events, threads("backup", 2))),
      Caller.shownTo(poolRpc(events, admin)),
      new EventRpc(store, admin),
      new HeartbeatRpc(writer, new Registrar(applied, core.nodes()), inbox),
      Caller.shownTo(
          new AdminRpc(
              hosts,
              forecaster,
              status,
              new SafeModeSwitch(writer, inbox),
              settings,
              events,
              admin)),
      Caller.shownTo(
          new DrainRpc(
              status,
              new DrainCommands(edits, applied, refusal, config),
              new NodeCommands(store, inbox, edits, this::fileOf),
              forecaster,
              new Explainer(store, inbox, blocks, settings::current),
              admin,
              threads("judge", 4)))
    };
  }

  private PoolRpc poolRpc(Recorder events, Executor admin) {
    return new PoolRpc(
        new PoolAdmin(store, writer, inbox),
        new PolicyAdmin(store, writer, inbox, config),
        new BalancerSwitch(writer, inbox),
        events,
        admin);
  }

  /** Before any drain can finish, so that a new URL misses none. */
  private Webhooks startWebhooks() throws EbbException {
    Webhooks webhooks = new Webhooks(store, writer, Webhooks.TIMEOUT, metrics);
    editListeners.add(webhooks::applied);
    stops.push(webhooks::close);
    webhooks.configure(config.get(Settings.WEBHOOKS));
    return webhooks;
  }

  private MonitorCore startMonitor(DecommissionManager decommission) throws EbbException {
    JournalingOutbox outbox = new JournalingOutbox(writer, decommission::commit);
    MonitorCore core = new MonitorCore(config, new SplittableRandom(), outbox, System.nanoTime());
    // Nothing writes between the snapshot and the first edit that the monitor is told of.
    editListeners.add(edit -> inbox.tell(running -> EditFeed.apply(running, edit)));
    try (Snapshot rows = store.snapshot()) {
      EditFeed.load(core, rows);
    }
    ReplicationMonitor monitor = new ReplicationMonitor(core, inbox);
    monitor.start();
    endWith(monitor.ended());
    decommission.start();
    stops.push(monitor::close);
    stops.push(decommission::close);
    MonitorGauges.register(metrics, core.tally(), inbox, store);
    return core;
  }

  private void publish(Edit edit) {
    editListeners.forEach(listener -> listener.accept(edit));
  }

  private Optional<String> fileOf(BlockId block) throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      return BlockOwners.pathOf(rows, block);
    }
  }

  private Executor threads(String name, int count) {
    ExecutorService pool =
        Executors.newFixedThreadPool(
            count, new ThreadFactoryBuilder().setNameFormat(name + "-%d").build());
    stops.push(
        () -> {
          pool.shutdown();
          Uninterruptibles.awaitTerminationUninterruptibly(pool);
        });
    return pool;
  }

  private void endWith(CompletableFuture<Void> vitalPart) {
    vitalPart.exceptionally(
        failure -> {
          ended.completeExceptionally(failure);
          return null;
        });
  }

  @Override
  public HostAndPort address() {
    return address;
  }

  @Override
  public MetricRegistry metrics() {
    return metrics;
  }

  @Override
  public CompletableFuture<Void> ended() {
    return ended;
  }

  @Override
  public synchronized void close() {
    while (!stops.isEmpty()) {
      stops.pop().run();
    }
    ended.complete(null);
  }
}
