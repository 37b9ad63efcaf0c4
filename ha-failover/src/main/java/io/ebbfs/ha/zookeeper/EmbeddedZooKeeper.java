package io.ebbfs.ha.zookeeper;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import com.codahale.metrics.Gauge;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Worker;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.PrivateFiles;
import io.ebbfs.ha.daemon.AssembledDaemon;
import io.ebbfs.ha.daemon.DirectoryLock;
import io.ebbfs.ha.daemon.HaSecret;
import io.ebbfs.ha.daemon.Internals;
import io.ebbfs.ha.daemon.Listener;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Quotas;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.NettyServerCnxnFactory;
import org.apache.zookeeper.server.PurgeTxnLog;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnLog;

/** One ZooKeeper server, for local clusters and tests. It syncs each change before it answers. */
public final class EmbeddedZooKeeper extends AssembledDaemon {
  /** A session expires at most this much late. */
  private static final int TICK_MILLIS = 100;

  private static final int SHORTEST_SESSION_MILLIS = 500;
  private static final int LONGEST_SESSION_MILLIS = 600_000;
  private static final int PREALLOCATED_BYTES = 1 << 20;
  private static final int SNAPSHOTS_KEPT = 3;
  private static final Duration PURGE_PERIOD = Duration.ofMinutes(10);
  private static final List<String> BUILT_IN_ZNODES =
      List.of("/", Quotas.procZookeeper, Quotas.quotaZookeeper, ZooDefs.CONFIG_NODE);

  private HostAndPort address;

  private EmbeddedZooKeeper(Config config) {
    this.address = config.get(Settings.ZOOKEEPER_ADDRESS);
  }

  public static EmbeddedZooKeeper start(Config config) throws EbbException {
    Listener listener =
        Listener.of(
            config.with(Map.of(Settings.TLS.key(), Quorum.tlsMode(config).name())),
            Settings.ZOOKEEPER_ADDRESS);
    Owner owner = new Owner(HaSecret.read(config));
    EmbeddedZooKeeper daemon = new EmbeddedZooKeeper(config);
    daemon.parts.register(DirectoryLock.acquire(config, Settings.ZOOKEEPER_DIR));
    try {
      daemon.serve(config.get(Settings.ZOOKEEPER_DIR).toFile(), listener, owner);
      return daemon;
    } catch (IOException | InterruptedException | KeeperException e) {
      daemon.close();
      throw e instanceof EbbException explained
          ? explained
          : DirectoryLock.unusable(config, Settings.ZOOKEEPER_DIR, e);
    }
  }

  private void serve(File dir, Listener listener, Owner owner)
      throws IOException, InterruptedException, KeeperException {
    PrivateFiles.directory(dir.toPath());
    FileTxnLog.setPreallocSize(PREALLOCATED_BYTES);
    ZooKeeperServer server = new Server(dir);
    parts.register(server.getTxnLogFactory()::close);
    server.setMinSessionTimeout(SHORTEST_SESSION_MILLIS);
    server.setMaxSessionTimeout(LONGEST_SESSION_MILLIS);
    CompletableFuture<Channel> bound = new CompletableFuture<>();
    ServerCnxnFactory connections = connections(listener, bound::complete);
    parts.register(connections::shutdown);
    connections.setZooKeeperServer(server);
    server.startdata();
    closeBuiltInZnodes(server.getZKDatabase().getDataTree(), owner);
    server.startup();
    try {
      connections.start();
    } catch (Exception e) {
      // Netty throws a BindException without declaring it.
      throw listener.endpoint().cannotListen(e);
    }
    parts.register(() -> release(bound.join()));
    address = listener.endpoint().at(connections.getLocalPort());
    metrics.register("zookeeper.connections", (Gauge<Integer>) server::getNumAliveConnections);
    metrics.registerGauge("directory.free.bytes", dir::getUsableSpace);

    Worker purger = new Worker("zookeeper-purge", metrics, () -> purge(dir));
    parts.register(purger::close);
    purger.start();
  }

  /** ZooKeeper's own TLS and limits are set for the whole JVM, so Ebb's handlers go before it. */
  private static ServerCnxnFactory connections(Listener listener, Consumer<Channel> onListening)
      throws IOException {
    ServerCnxnFactory connections = Internals.construct(NettyServerCnxnFactory.class);
    connections.configure(listener.endpoint().bind(), /* maxcc= */ 0);
    ChannelHandler porter =
        new ChannelInboundHandlerAdapter() {
          @Override
          public void channelRead(ChannelHandlerContext context, Object accepted) {
            Channel connection = (Channel) accepted;
            connection.pipeline().addFirst(new Porch());
            listener.secure(connection);
            context.fireChannelRead(connection);
          }
        };
    Internals.field(connections, "bootstrap", ServerBootstrap.class)
        .handler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel port) {
                port.pipeline().addFirst(listener.newCap(), porter);
                onListening.accept(port);
              }
            });
    return connections;
  }

  /** The socket goes only at its loop's next select, which ZooKeeper's shutdown does not await. */
  private static void release(Channel port) {
    port.close().awaitUninterruptibly();
    port.eventLoop().schedule(() -> {}, 1, TimeUnit.MILLISECONDS).awaitUninterruptibly();
  }

  /** This is done at each start and outside the transaction log, so it follows the secret. */
  private static void closeBuiltInZnodes(DataTree tree, Owner owner) throws KeeperException {
    for (String path : BUILT_IN_ZNODES) {
      // With the version unchanged, so is the checksum by which ZooKeeper verifies its tree.
      tree.setACL(path, owner.getDefaultAcl(), tree.statNode(path, null).getAversion());
    }
  }

  private static Duration purge(File dir) throws IOException {
    PurgeTxnLog.purge(dir, dir, SNAPSHOTS_KEPT);
    return PURGE_PERIOD;
  }

  @Override
  public HostAndPort address() {
    return address;
  }

  private final class Server extends ZooKeeperServer {
    private final File dir;

    Server(File dir) throws IOException {
      super(dir, dir, TICK_MILLIS);
      this.dir = dir;
    }

    @Override
    protected void setState(State state) {
      super.setState(state);
      if (state == State.ERROR) {
        fail(
            new EbbException(
                IO_ERROR, "ZooKeeper has failed; check the disk of %s, and restart it.", dir));
      }
    }
  }
}
