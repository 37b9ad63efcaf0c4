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
 * Sends copies to other datanodes and takes theirs. Its threads read and write files as well as
 * sockets, which saves a hop for every piece; so they are not those of clients and heartbeats.
 */
public final class Transfers implements Closeable {
  private static final Failure STOPPING =
      Failure.newBuilder().setCode(NOT_READY).setMessage("The datanode is stopping.").build();

  private final ReplicaStore store;
  private final Duration timeout;
  private final Counter bytesSent;
  private final EventLoopGroup loops;
  private final Connector connector;
  private final InetSocketAddress address;
  private final Map<NodeAddress, Link> links = new ConcurrentHashMap<>();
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
    this.loops =
        new MultiThreadIoEventLoopGroup(
            Math.max(
                Runtime.getRuntime().availableProcessors(),
                2 * config.get(Settings.DATA_DIRS).size()),
            new DefaultThreadFactory("datanode-transfer", true),
            NioIoHandler.newFactory());
    this.connector = new Connector(config);
    ChannelFuture bound =
        server(
                tls,
                new Reception(tokens, store.disks().identity().id()),
                metrics.counter("transfer.received.bytes"))
            .bind(wanted.bind())
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      stopThreads();
      throw wanted.cannotListen(bound.cause());
    }
    this.address = (InetSocketAddress) bound.channel().localAddress();
  }

  private ServerBootstrap server(
      @Nullable SslContext tls, Reception reception, Counter bytesReceived) {
    return new ServerBootstrap()
        .group(loops)
        .channel(NioServerSocketChannel.class)
        .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
        .childOption(ChannelOption.SO_KEEPALIVE, true)
        .childHandler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                if (!reception.admit(channel)) {
                  return;
                }
                Receiver receiver = new Receiver(channel, reception, store, timeout, bytesReceived);
                channel.config().setRecvByteBufAllocator(new ReceiveBuffers(receiver::isWelcomed));
                if (tls != null) {
                  channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                }
                channel.pipeline().addLast(receiver);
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
    Link link = links.computeIfAbsent(target, this::newLink);
    link.loop.execute(
        () -> {
          if (!link.offer(orders, connector)) {
            send(target, orders);
          }
        });
  }

  private Link newLink(NodeAddress target) {
    return new Link(loops.next(), target, store, timeout, bytesSent, () -> links.remove(target));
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
    loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    connector.close();
  }
}
