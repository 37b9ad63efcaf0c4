package io.ebbfs.common.rpc;

import com.codahale.metrics.Gauge;
import com.google.common.collect.Iterables;
import com.google.common.math.IntMath;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.metrics.Readings;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Tls;
import io.ebbfs.proto.BatchServiceGrpc;
import io.grpc.BindableService;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.MetadataUtils;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The network threads of one client or daemon, and the gRPC servers and channels that run on them.
 * Calls are handled on those threads, so a handler must pass on whatever blocks.
 */
public final class Network implements AutoCloseable {
  private static final int WINDOW_BYTES = 4 << 20;

  /** HTTP/2 cuts a frame short at what the queue has room for. */
  private static final WriteBufferWaterMark SEND_QUEUE =
      new WriteBufferWaterMark(Limits.MAX_PACKET_BYTES / 2, Limits.MAX_PACKET_BYTES);

  /** A character takes up to four bytes in base64; the rest is for other headers. */
  private static final int MAX_TRAILER_BYTES = 5 * RpcErrors.MAX_MESSAGE_CHARS;

  private static final int MAX_HEADER_BYTES = Limits.MAX_TOKEN_BYTES + (8 << 10);

  private static final Duration HANDSHAKE = Duration.ofSeconds(20);

  /** A silent client is pinged after so long, and given up after as long again. */
  private static final Duration PING = Duration.ofMinutes(1);

  /** Longer than the 30 minutes after which a gRPC client closes an idle connection itself. */
  private static final Duration IDLE = Duration.ofMinutes(35);

  static {
    FrameLog.switchOff();
  }

  private final Config config;
  private final EventLoopGroup loops;
  private final CallMetrics calls = new CallMetrics();
  private @Nullable SslContext clientTls;

  public Network(String name, Config config) {
    this.config = config;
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

  /** The latencies and errors of the calls that its servers answer. */
  public Gauge<Readings> calls() {
    return calls;
  }

  /** The network thread that calls this, which takes work from itself without being woken. */
  public Executor currentLoop() {
    return Iterables.tryFind(loops, EventExecutor::inEventLoop).or(loops::next);
  }

  /**
   * Serves the calls of the FileService among {@code services} in batches too. Each still passes
   * that service's interceptors, so no rule stands twice.
   */
  public BindableService batchesOf(List<BindableService> services) {
    Map<String, ServerMethodDefinition<?, ?>> methods = BatchExchange.methodsAmong(services);
    int mostCalls = config.get(Settings.CALLS_PER_CONNECTION);
    return () ->
        ServerServiceDefinition.builder(BatchServiceGrpc.getServiceDescriptor())
            .addMethod(
                BatchServiceGrpc.getExchangeMethod(),
                (stream, headers) ->
                    new BatchExchange(methods, mostCalls, calls, stream, headers, currentLoop()))
            .build();
  }

  /** As {@link #channel(HostAndPort)}, with a token on every call. */
  public ManagedChannel channel(HostAndPort peer, Credential credential) throws EbbException {
    return builder(peer).intercept(Headers.showing(credential)).build();
  }

  /** A channel that connects when it is first used. The caller shuts it down. */
  public ManagedChannel channel(HostAndPort peer) throws EbbException {
    return builder(peer).build();
  }

  private NettyChannelBuilder builder(HostAndPort peer) throws EbbException {
    Metadata version = new Metadata();
    version.put(Headers.PROTOCOL, Headers.PROTOCOL_VERSION);
    NettyChannelBuilder channel =
        NettyChannelBuilder.forAddress(peer.getHost(), peer.getPort())
            .eventLoopGroup(loops)
            .channelType(NioSocketChannel.class)
            .withOption(ChannelOption.WRITE_BUFFER_WATER_MARK, SEND_QUEUE)
            .directExecutor()
            .disableRetry()
            .disableServiceConfigLookUp()
            .proxyDetector(target -> null)
            .intercept(MetadataUtils.newAttachHeadersInterceptor(version))
            .flowControlWindow(WINDOW_BYTES)
            .maxInboundMessageSize(Limits.MAX_MESSAGE_BYTES)
            .maxInboundMetadataSize(MAX_TRAILER_BYTES);
    return config.get(Settings.TLS).covers(peer.getHost())
        ? channel.sslContext(clientTls())
        : channel.usePlaintext();
  }

  private synchronized SslContext clientTls() throws EbbException {
    if (clientTls == null) {
      clientTls = Tls.build(GrpcSslContexts.configure(Tls.forClient(config)));
    }
    return clientTls;
  }

  /** Starts a server, whose services authenticate their callers. The caller shuts it down. */
  public Server serve(Endpoint endpoint, BindableService... services) throws EbbException {
    return serve(endpoint, Limits.MAX_MESSAGE_BYTES, services);
  }

  /** For requests that are all small: each open call can hold one that is half sent. */
  public Server serve(Endpoint endpoint, int maxRequestBytes, BindableService... services)
      throws EbbException {
    return serve(endpoint, maxRequestBytes, new ChannelInboundHandlerAdapter(), services);
  }

  /** With a handler that sees each connection as it is accepted. */
  public Server serve(
      Endpoint endpoint, int maxRequestBytes, ChannelHandler onAccept, BindableService... services)
      throws EbbException {
    Doorman doorman = new Doorman(config);
    NettyServerBuilder server =
        NettyServerBuilder.forAddress(endpoint.bind())
            .bossEventLoopGroup(loops)
            .workerEventLoopGroup(loops)
            .channelFactory(() -> listener(onAccept))
            .addTransportFilter(doorman)
            .intercept(doorman)
            .addStreamTracerFactory(calls)
            .maxConcurrentCallsPerConnection(backstop(Settings.CALLS_PER_CONNECTION))
            .handshakeTimeout(HANDSHAKE.toSeconds(), TimeUnit.SECONDS)
            .keepAliveTime(PING.toSeconds(), TimeUnit.SECONDS)
            .keepAliveTimeout(PING.toSeconds(), TimeUnit.SECONDS)
            .maxConnectionIdle(IDLE.toSeconds(), TimeUnit.SECONDS)
            .directExecutor()
            .flowControlWindow(WINDOW_BYTES)
            .maxInboundMetadataSize(MAX_HEADER_BYTES)
            .maxInboundMessageSize(maxRequestBytes);
    if (endpoint.usesTls()) {
      server.sslContext(Tls.build(GrpcSslContexts.configure(Tls.forServer(config))));
    }
    for (BindableService service : services) {
      server.addService(service);
    }
    try {
      return server.build().start();
    } catch (IOException e) {
      throw endpoint.cannotListen(e);
    }
  }

  private ServerChannel listener(ChannelHandler onAccept) {
    ServerChannel listener = new NioServerSocketChannel();
    listener
        .pipeline()
        .addFirst(new ConnectionCap(backstop(Settings.CONNECTIONS_PER_ADDRESS)), onAccept);
    return listener;
  }

  /** Up to twice a limit, the doorman can say what is wrong. Past that, no memory is spent. */
  private int backstop(Setting<Integer> limit) {
    return IntMath.saturatedMultiply(2, config.get(limit));
  }

  @Override
  public void close() {
    loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(5, TimeUnit.SECONDS);
  }
}
