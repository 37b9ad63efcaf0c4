package io.ebbfs.common.rpc;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.text.Causes;
import io.grpc.BindableService;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/**
 * The network threads of one client or daemon, and the gRPC servers and channels that run on them.
 * Calls are handled on those threads, so a handler must pass on whatever blocks.
 */
public final class Network implements AutoCloseable {
  private static final int WINDOW_BYTES = 4 << 20;

  /** A character takes up to four bytes in base64; the rest is for other headers. */
  private static final int MAX_TRAILER_BYTES = 5 * RpcErrors.MAX_MESSAGE_CHARS;

  private final EventLoopGroup loops;

  public Network(String name) {
    this.loops =
        new MultiThreadIoEventLoopGroup(
            Runtime.getRuntime().availableProcessors(),
            new DefaultThreadFactory(name + "-net", true),
            NioIoHandler.newFactory());
  }

  /** These are NIO loops, for channels of {@link NioSocketChannel}'s family. */
  public EventLoopGroup loops() {
    return loops;
  }

  /** A channel that connects when it is first used. The caller shuts it down. */
  public ManagedChannel channel(HostAndPort peer) {
    return NettyChannelBuilder.forAddress(peer.getHost(), peer.getPort())
        .eventLoopGroup(loops)
        .channelType(NioSocketChannel.class)
        .directExecutor()
        .usePlaintext()
        .disableRetry()
        .disableServiceConfigLookUp()
        .proxyDetector(target -> null)
        .flowControlWindow(WINDOW_BYTES)
        .maxInboundMessageSize(Limits.MAX_MESSAGE_BYTES)
        .maxInboundMetadataSize(MAX_TRAILER_BYTES)
        .build();
  }

  /** Starts a server at the address that {@code setting} gives. The caller shuts it down. */
  public Server serve(Config config, Setting<HostAndPort> setting, BindableService... services)
      throws EbbException {
    NettyServerBuilder server =
        NettyServerBuilder.forAddress(listenAddress(config, setting))
            .bossEventLoopGroup(loops)
            .workerEventLoopGroup(loops)
            .channelType(NioServerSocketChannel.class)
            .directExecutor()
            .flowControlWindow(WINDOW_BYTES)
            .maxInboundMessageSize(Limits.MAX_MESSAGE_BYTES);
    for (BindableService service : services) {
      server.addService(service);
    }
    try {
      return server.build().start();
    } catch (IOException e) {
      throw cannotListen(config, setting, e);
    }
  }

  /** Resolves an address to listen on. Callers are not authenticated, so it must be loopback. */
  public static InetSocketAddress listenAddress(Config config, Setting<HostAndPort> setting)
      throws EbbException {
    HostAndPort given = config.get(setting);
    InetSocketAddress address = new InetSocketAddress(given.getHost(), given.getPort());
    if (address.isUnresolved() || !address.getAddress().isLoopbackAddress()) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "The setting %s cannot be '%s': Ebb does not authenticate its callers, so it listens"
              + " only on a loopback address such as 127.0.0.1.",
          setting.key(),
          given);
    }
    return address;
  }

  /** The error for a failure to bind the address that {@code setting} gives. */
  public static EbbException cannotListen(
      Config config, Setting<HostAndPort> setting, Throwable cause) {
    return new EbbException(
            IO_ERROR,
            "Cannot listen on %s (%s); stop what is using it, or change %s.",
            config.get(setting),
            Causes.of(cause),
            setting.key())
        .causedBy(cause);
  }

  @Override
  public void close() {
    loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(5, TimeUnit.SECONDS);
  }
}
