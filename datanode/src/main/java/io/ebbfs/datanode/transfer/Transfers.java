package io.ebbfs.datanode.transfer;

import static io.ebbfs.proto.ErrorCode.NOT_READY;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.BlockVerifier;
import io.ebbfs.common.security.Tls;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.TransferFailure.Side;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The transfer port: sends copies to other datanodes, takes theirs, and serves clients' reads. Its
 * threads read and write files as well as sockets, which saves a hop for every piece; so copies and
 * reads each have their own, and neither those of gRPC.
 */
public final class Transfers implements Closeable {
  private static final Failure STOPPING =
      Failure.newBuilder().setCode(NOT_READY).setMessage("The datanode is stopping.").build();

  private record Peer(String id, String host, int port) {
    static Peer of(NodeAddress node) {
      return new Peer(node.getId(), node.getHost(), node.getTransferPort());
    }
  }

  private final ReplicaStore store;
  private final Duration timeout;
  private final Counter bytesSent;
  private final EventLoopGroup loops;
  private final EventLoopGroup readLoops;
  private final EventLoopGroup door = loops("datanode-door", 1);
  private final Connector connector;
  private final InetSocketAddress address;
  private final Map<Peer, Link> links = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public Transfers(
      Config config,
      Endpoint wanted,
      BlockVerifier tokens,
      ReplicaStore store,
      MetricRegistry metrics)
      throws EbbException {
    SslContext tls = wanted.usesTls() ? Tls.build(Tls.forServer(config)) : null;
    this.store = store;
    this.timeout = config.get(Settings.SOCKET_TIMEOUT);
    this.bytesSent = metrics.counter("transfer.sent.bytes");
    int disks = config.get(Settings.DATA_DIRS).size();
    int cores = Runtime.getRuntime().availableProcessors();
    this.loops = loops("datanode-transfer", Math.max(cores, 2 * disks));
    this.readLoops = loops("datanode-serve", ReplicaStore.THREADS_PER_DISK * disks);
    this.connector = new Connector(config);
    Reception reception = new Reception(tokens, store.disks().identity().id());
    Counter bytesRead = metrics.counter("read.bytes");
    Counter bytesReceived = metrics.counter("transfer.received.bytes");
    Greeter.Hosts hosts =
        new Greeter.Hosts(
            new Greeter.Host(
                readLoops, client -> new ReadServer(client, reception, store, bytesRead)),
            new Greeter.Host(
                loops, source -> new Receiver(source, reception, store, timeout, bytesReceived)));
    ChannelFuture bound = server(tls, reception, hosts).bind(wanted.bind()).awaitUninterruptibly();
    if (!bound.isSuccess()) {
      stopThreads();
      throw wanted.cannotListen(bound.cause());
    }
    this.address = (InetSocketAddress) bound.channel().localAddress();
  }

  private static EventLoopGroup loops(String name, int threads) {
    return new MultiThreadIoEventLoopGroup(
        threads, new DefaultThreadFactory(name, true), NioIoHandler.newFactory());
  }

  private ServerBootstrap server(
      @Nullable SslContext tls, Reception reception, Greeter.Hosts hosts) {
    return new ServerBootstrap()
        .group(door)
        .channel(NioServerSocketChannel.class)
        .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
        .childOption(ChannelOption.SO_KEEPALIVE, true)
        .childOption(ChannelOption.MESSAGE_SIZE_ESTIMATOR, Pieces.SIZES)
        .childHandler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                if (!reception.admit(channel)) {
                  return;
                }
                Greeter greeter = new Greeter(channel, reception, hosts, timeout);
                channel
                    .config()
                    .setRecvByteBufAllocator(new ReceiveBuffers(greeter::hasWelcomedSource));
                if (tls != null) {
                  channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                }
                channel.pipeline().addLast(greeter);
              }
            });
  }

  public InetSocketAddress address() {
    return address;
  }

  public void send(NodeAddress target, List<TransferOrder> orders) {
    if (orders.isEmpty()) {
      return;
    }
    if (closed) {
      orders.forEach(order -> order.fail(Side.SOURCE, STOPPING));
      return;
    }
    Link link = links.computeIfAbsent(Peer.of(target), peer -> newLink(peer, target));
    link.loop.execute(
        () -> {
          if (!link.offer(orders, connector)) {
            send(target, orders);
          }
        });
  }

  private Link newLink(Peer peer, NodeAddress target) {
    return new Link(loops.next(), target, store, timeout, bytesSent, () -> links.remove(peer));
  }

  /** Drops the chosen orders, unless their last byte is on its way. */
  public void withdraw(Predicate<TransferOrder> chosen) {
    for (Link link : links.values()) {
      link.loop.execute(() -> link.withdraw(chosen, chosen));
    }
  }

  /**
   * Drops some of the orders that have not started, and some of those with pieces left to send.
   * Completes when their failures are reported.
   */
  public CompletionStage<?> drop(
      Predicate<TransferOrder> ifWaiting, Predicate<TransferOrder> ifStarted) {
    return CompletableFuture.allOf(
        links.values().stream()
            .map(
                link ->
                    CompletableFuture.runAsync(
                        () -> link.withdraw(ifWaiting, ifStarted), link.loop))
            .toArray(CompletableFuture<?>[]::new));
  }

  /** Closes every connection, which discards the half-received copies. */
  @Override
  public void close() {
    closed = true;
    stopThreads();
  }

  private void stopThreads() {
    for (EventLoopGroup group : List.of(door, readLoops, loops)) {
      group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }
    connector.close();
  }
}
