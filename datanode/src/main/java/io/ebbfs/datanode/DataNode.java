package io.ebbfs.datanode;

import com.codahale.metrics.MetricRegistry;
import com.google.common.base.Ticker;
import com.google.common.io.Closer;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.Limits;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.BulkConnections;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.BlockVerifier;
import io.ebbfs.common.text.Causes;
import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.datanode.files.LocalFiles;
import io.ebbfs.datanode.heartbeat.Heartbeats;
import io.ebbfs.datanode.pipeline.DataService;
import io.ebbfs.datanode.pipeline.TokenGate;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.datanode.transfer.Transfers;
import io.ebbfs.proto.NodeAddress;
import io.grpc.Server;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running datanode. */
public final class DataNode implements Daemon {
  private static final Logger LOG = LoggerFactory.getLogger(DataNode.class);

  /** A packet, with room for its checksums and the longest pipeline. */
  private static final int MAX_REQUEST_BYTES = Limits.MAX_PACKET_BYTES + (512 << 10);

  private final MetricRegistry metrics = new MetricRegistry();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** Closes the parts in the reverse of the order in which they started. */
  private final Closer parts;

  private final NodeAddress address;
  private final Heartbeats heartbeats;

  private DataNode(Config config, UnaryOperator<FileLayer> layer, Closer parts) throws IOException {
    this.parts = parts;
    OwnAddresses own = OwnAddresses.of(config);
    Network network = new Network("datanode", config);
    parts.register(network::close);
    metrics.register("rpc", network.calls());
    FileLayer files = layer.apply(new LocalFiles(metrics.counter(ReplicaStore.SYNCS)));
    ReplicaStore store = parts.register(new ReplicaStore(config, files, metrics));
    BlockVerifier tokens = new BlockVerifier(Ticker.systemTicker());
    DataService service =
        parts.register(
            new DataService(store, network, config.get(Settings.SOCKET_TIMEOUT), metrics));
    BulkConnections bulk = new BulkConnections();
    Server server =
        network.serve(
            own.data(), MAX_REQUEST_BYTES, bulk, new TokenGate(tokens, bulk).guard(service));
    parts.register(() -> stop(server));
    Transfers transfers =
        parts.register(new Transfers(config, own.transfer(), tokens, store, metrics));
    this.address =
        NodeAddress.newBuilder()
            .setId(store.disks().identity().id().value())
            .setName(config.get(Settings.DATANODE_NAME).orElse(own.hostname()))
            .setHost(own.data().host())
            .addAllIps(own.ips())
            .setPort(server.getPort())
            .setTransferPort(transfers.address().getPort())
            .setRack(config.get(Settings.RACK).orElse(""))
            .setPool(config.get(Settings.POOL))
            .build();
    this.heartbeats =
        parts.register(
            new Heartbeats(
                config, address, own.hostname(), network, store, transfers, tokens, metrics));
  }

  /** Returns once the disks are open and the ports are bound. The namenode need not be up. */
  public static DataNode start(Config config) throws IOException {
    return start(config, UnaryOperator.identity());
  }

  /** Starts with {@code layer} between the node and the operating system's files. */
  public static DataNode start(Config config, UnaryOperator<FileLayer> layer) throws IOException {
    Closer parts = Closer.create();
    DataNode node;
    try {
      node = new DataNode(config, layer, parts);
    } catch (IOException | RuntimeException e) {
      parts.close();
      throw e;
    }
    LOG.info("Datanode {} ({}) listens on {}", node.address.getName(), node.id(), node.address());
    node.heartbeats
        .start()
        .thenAccept(cause -> new Thread(() -> node.fail(cause), "datanode-stop").start());
    return node;
  }

  private static void stop(Server server) {
    try {
      server.shutdownNow().awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public NodeId id() {
    return new NodeId(address.getId());
  }

  @Override
  public HostAndPort address() {
    return HostAndPort.fromParts(address.getHost(), address.getPort());
  }

  @Override
  public MetricRegistry metrics() {
    return metrics;
  }

  /** When it fails, the node has already freed its ports and directories. */
  @Override
  public CompletableFuture<Void> ended() {
    return ended;
  }

  private void fail(Throwable cause) {
    closeParts();
    ended.completeExceptionally(cause);
  }

  @Override
  public void close() {
    closeParts();
    ended.complete(null);
  }

  private synchronized void closeParts() {
    try {
      parts.close();
    } catch (IOException e) {
      LOG.warn("The datanode did not stop cleanly: {}", Causes.of(e));
    }
  }
}
