package io.ebbfs.namenode;

import static com.google.common.base.Preconditions.checkArgument;

import com.codahale.metrics.MetricRegistry;
import com.google.common.base.Ticker;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.Worker;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.Authenticator;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.common.security.Principal;
import io.ebbfs.common.security.RollingBlockKeys;
import io.ebbfs.namenode.admission.Admission;
import io.ebbfs.namenode.admission.Registrar;
import io.ebbfs.namenode.editlog.NameDirectory;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.ha.PairAdmission;
import io.ebbfs.namenode.ha.PairedDirectory;
import io.ebbfs.namenode.ha.RoleGauges;
import io.ebbfs.namenode.ha.RoleKeeper;
import io.ebbfs.namenode.ha.RoleReporter;
import io.ebbfs.namenode.ha.RoleThread;
import io.ebbfs.namenode.hosts.Resolver;
import io.ebbfs.namenode.mirroring.MirrorReadings;
import io.ebbfs.namenode.mirroring.MirrorStatuses;
import io.ebbfs.namenode.namespace.Namespace;
import io.ebbfs.namenode.rpc.ActiveOnly;
import io.ebbfs.namenode.rpc.ConsoleRpc;
import io.ebbfs.namenode.rpc.Gate;
import io.ebbfs.namenode.rpc.HaRpc;
import io.ebbfs.namenode.rpc.HeartbeatRpc;
import io.ebbfs.namenode.rpc.IdentityRpc;
import io.ebbfs.namenode.rpc.TokenRpc;
import io.ebbfs.namenode.status.ClusterReadings;
import io.ebbfs.namenode.status.NamenodeReadings;
import io.ebbfs.namenode.status.Observatory;
import io.ebbfs.namenode.status.Observed;
import io.ebbfs.namenode.tokens.TokenAdmin;
import io.grpc.BindableService;
import io.grpc.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A running namenode, and the ways to make its directory. */
public final class NameNode implements Daemon, Authenticator, Observed {
  private static final Duration RECHECK_STREAMS_EVERY = Duration.ofMillis(250);
  private static final Duration SYNC_EVERY = Duration.ofSeconds(1);

  private final Lifetime life = new Lifetime();
  private final MetricRegistry metrics;
  private final Serving serving;

  private record Serving(HostAndPort address, Authenticator tokens, Observatory observatory) {}

  public static boolean isFormatted(Config config) {
    return NameDirectory.isFormatted(config.get(Settings.NAME_DIR));
  }

  /** Begins a new cluster and returns its id. It refuses a directory that holds anything. */
  public static String format(Config config) throws EbbException {
    return RowStore.format(config.get(Settings.NAME_DIR), Namespace::format);
  }

  /** As {@link #format(Config)}, for the first namenode of a pair. The log stays open. */
  public static String format(Config config, EditLog log) throws EbbException {
    PairedDirectory.requireNoLog(log);
    String clusterId = format(config);
    initializeSharedEdits(config, log);
    return clusterId;
  }

  /** Makes a stopped namenode's directory the first of a pair. The log stays open. */
  public static void initializeSharedEdits(Config config, EditLog log) throws EbbException {
    PairedDirectory.initialize(config.get(Settings.NAME_DIR), log);
  }

  /** As {@link #format(Config)}, with the namespace of a backup. */
  public static void restore(Config config, Path backup) throws EbbException {
    RowStore.restore(config.get(Settings.NAME_DIR), backup);
  }

  public static NameNode start(Config config) throws EbbException {
    return start(config, Resolver.SYSTEM, InstantSource.system());
  }

  /**
   * Starts a namenode that is alone.
   *
   * @param resolver looks up those entries of hosts files that match no datanode as they stand
   * @param clock gives edits their times
   */
  public static NameNode start(Config config, Resolver resolver, InstantSource clock)
      throws EbbException {
    checkArgument(!NamenodeAddress.isPair(config), "a pair needs its log");
    return new NameNode(config, resolver, clock, null, new MetricRegistry());
  }

  /**
   * Starts one of a pair, as the standby. A blank one first waits for the other to be the active,
   * and copies its rows. It takes charge of the log, and closes it.
   */
  public static Daemon start(Config config, EditLog log) throws EbbException {
    return start(config, log, Resolver.SYSTEM);
  }

  public static Daemon start(Config config, EditLog log, Resolver resolver) throws EbbException {
    try {
      checkArgument(NamenodeAddress.isPair(config), "only a pair has a log");
      return new PairedNameNode(config, log, resolver);
    } catch (EbbException | RuntimeException e) {
      log.close();
      throw e;
    }
  }

  NameNode(
      Config config,
      Resolver resolver,
      InstantSource clock,
      @Nullable EditLog log,
      MetricRegistry metrics)
      throws EbbException {
    this.metrics = metrics;
    try {
      serving = serve(config, resolver, clock, log, metrics, life);
    } catch (EbbException | RuntimeException e) {
      life.stop();
      throw e;
    }
  }

  private static Serving serve(
      Config config,
      Resolver resolver,
      InstantSource clock,
      @Nullable EditLog log,
      MetricRegistry metrics,
      Lifetime life)
      throws EbbException {
    Path dir = config.get(Settings.NAME_DIR);
    NamenodeAddress own = NamenodeAddress.own(config);
    RowStore store = RowStore.open(dir);
    life.onStop(store::close);
    Keyring keys = Keyring.open(config);
    if (log == null) {
      PairedDirectory.requireAlone(dir, store);
    } else {
      PairedDirectory.requireOf(PairedDirectory.requireLog(log), dir, store);
    }
    Network network = new Network("namenode", config);
    life.onStop(network::close);
    metrics.register("rpc", network.calls());
    Machinery parts = new Machinery(config, store, resolver, clock, metrics, life);
    RollingBlockKeys blockKeys = new RollingBlockKeys(config, Ticker.systemTicker());
    List<BindableService> services = new ArrayList<>(Services.on(parts, keys, blockKeys, life));
    Authenticator tokens = parts.revocations.after(keys);
    Gate gate = gate(tokens, metrics, life);
    services.add(new TokenRpc(new TokenAdmin(keys, parts.writer), gate, life.threads("tokens", 4)));
    services.add(new ConsoleRpc(config, keys, tokens, life.threads("tickets", 1)));
    RoleReporter reporter = new RoleReporter(store, parts.core.safeMode(), parts.monitor);
    Registrar registrar = new Registrar(parts.applied, parts.core.nodes());
    Admission admission = asked -> parts.writer.submit(tx -> registrar.register(tx, asked));
    RoleThread roles =
        log == null ? null : roleThread(own.id(), log, parts, reporter, metrics, life);
    RoleKeeper keeper = roles == null ? null : roles.keeper();
    if (keeper == null) {
      parts.begin();
    } else {
      services.replaceAll(service -> ActiveOnly.guard(service, keeper));
      admission = new PairAdmission(keeper, registrar, admission);
    }
    services.add(new HeartbeatRpc(admission, parts.inbox, blockKeys));
    services.add(new HaRpc(reporter, keeper));
    services.add(new IdentityRpc(keys, gate, reporter));
    services.replaceAll(gate::guard);
    services.add(gate.guard(network.batchesOf(services)));
    Endpoint endpoint =
        Endpoint.of(
            config.with(Map.of(Settings.NAMENODE_ADDRESS.key(), own.address().toString())),
            Settings.NAMENODE_ADDRESS);
    Server server = network.serve(endpoint, services.toArray(BindableService[]::new));
    life.onStop(server::shutdownNow);
    if (roles != null) {
      // It is stopped first, so that an active hands over while its ZKFC can still see that.
      roles.start();
      life.onStop(roles::close);
    }
    return new Serving(endpoint.at(server.getPort()), tokens, observe(parts, keeper, metrics));
  }

  private static Observatory observe(
      Machinery parts, @Nullable RoleKeeper keeper, MetricRegistry metrics) {
    Path dir = parts.config.get(Settings.NAME_DIR).normalize();
    Observatory observatory = new Observatory(dir, parts.store, parts.core, parts.inbox, keeper);
    metrics.registerGauge(
        "namenode", () -> NamenodeReadings.of(observatory, parts.monitor.sinceLastTurn()));
    metrics.register("cluster", new ClusterReadings(observatory, parts.watches::lastSeen));
    metrics.register(
        "mirrors", new MirrorReadings(new MirrorStatuses(parts.dispatcher), observatory::isActive));
    return observatory;
  }

  private static Gate gate(Authenticator tokens, MetricRegistry metrics, Lifetime life) {
    Gate gate = new Gate(tokens);
    Worker checker =
        new Worker(
            "StreamChecker",
            metrics,
            () -> {
              gate.recheckStreams();
              return RECHECK_STREAMS_EVERY;
            });
    checker.start();
    life.onStop(checker::close);
    return gate;
  }

  private static RoleThread roleThread(
      String id,
      EditLog log,
      Machinery parts,
      RoleReporter reporter,
      MetricRegistry metrics,
      Lifetime life) {
    RoleThread roles =
        new RoleThread(
            wake ->
                new RoleKeeper(
                    id,
                    log,
                    new RoleKeeper.Parts(
                        parts.store,
                        parts.writer,
                        parts.inbox,
                        parts::publish,
                        parts,
                        System::nanoTime,
                        wake)),
            reporter::tellNews);
    reporter.follow(roles.keeper());
    RoleGauges.register(metrics, roles.keeper(), parts.store);
    life.endWith(roles.ended());
    Worker syncer =
        new Worker(
            "RowSyncer",
            metrics,
            () -> {
              log.synced(id, parts.store.sync());
              return SYNC_EVERY;
            });
    syncer.start();
    life.onStop(syncer::close);
    return roles;
  }

  @Override
  public HostAndPort address() {
    return serving.address();
  }

  @Override
  public Principal authenticate(String token) throws EbbException {
    return serving.tokens().authenticate(token);
  }

  @Override
  public Observatory observatory() {
    return serving.observatory();
  }

  @Override
  public MetricRegistry metrics() {
    return metrics;
  }

  @Override
  public CompletableFuture<Void> ended() {
    return life.ended();
  }

  @Override
  public void close() {
    life.stop();
  }
}
