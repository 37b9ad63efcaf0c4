package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.Credential;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One client's connections: one for each gRPC server, and those of its framed reads. */
final class Channels implements AutoCloseable {
  private static final Duration CLOSE_WITHIN = Duration.ofMillis(500);

  private record Batching(Channel channel, String token, CallBatcher batcher) {}

  final TransferPorts transferPorts;

  private final Map<HostAndPort, Batching> batching = new HashMap<>();
  private final Network network;
  private final Credential credential;
  private final Map<HostAndPort, ManagedChannel> byServer = new HashMap<>();

  /** Those that take no new calls, but may have some left. */
  private final List<ManagedChannel> retired = new ArrayList<>();

  private boolean closed;

  Channels(Config config, Credential credential) {
    this.network = new Network("ebb-client", config);
    this.credential = credential;
    this.transferPorts = new TransferPorts(config);
  }

  /** Only a namenode is shown the client's own token. */
  Channel toNamenode(HostAndPort namenode) throws EbbException {
    return ClientInterceptors.intercept(to(namenode), Headers.showing(credential));
  }

  /** Under the lock, so that the stream is not retired as unused just before it gets the call. */
  synchronized <Q, R> CallBatcher.Pending<R> startInBatch(
      Namenode namenode, MethodDescriptor<Q, R> method, Q request) throws EbbException {
    return batcherFor(namenode).start(method, request);
  }

  /** A stream lasts as long as its channel and its token. */
  private CallBatcher batcherFor(Namenode namenode) throws EbbException {
    Channel channel = to(namenode.address());
    String shown = token();
    Batching last = batching.get(namenode.address());
    if (last != null) {
      if (last.channel().equals(channel)
          && last.token().equals(shown)
          && last.batcher().takesCalls()) {
        return last.batcher();
      }
      last.batcher().retire();
    }
    CallBatcher batcher =
        new CallBatcher(
            ClientInterceptors.intercept(channel, Headers.showing(() -> shown)),
            network,
            namenode.peer());
    batching.put(namenode.address(), new Batching(channel, shown, batcher));
    return batcher;
  }

  private String token() throws EbbException {
    try {
      return credential.token();
    } catch (EbbException e) {
      throw new EbbException(UNAUTHENTICATED, "%s", e.getMessage());
    }
  }

  synchronized Channel to(HostAndPort server) throws EbbException {
    if (closed) {
      throw new EbbException(IO_ERROR, "This client is closed; connect a new one.");
    }
    ManagedChannel channel = byServer.get(server);
    // After a failure gRPC refuses calls until its own backoff ends, which grows to minutes.
    if (channel != null && channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      channel.shutdown();
      channel = null;
    }
    if (channel == null) {
      channel = network.channel(server);
      byServer.put(server, channel);
    }
    return channel;
  }

  /** Later calls to the server get a new connection. Those under way go on. */
  synchronized void retire(HostAndPort server) {
    retired.removeIf(ManagedChannel::isTerminated);
    Batching last = batching.remove(server);
    if (last != null) {
      last.batcher().retire();
    }
    ManagedChannel channel = byServer.remove(server);
    if (channel != null) {
      retired.add(channel.shutdown());
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    transferPorts.close();
    retired.addAll(byServer.values());
    // A channel needs the network threads to end its calls.
    retired.forEach(ManagedChannel::shutdownNow);
    try {
      long deadline = System.nanoTime() + CLOSE_WITHIN.toNanos();
      for (ManagedChannel channel : retired) {
        channel.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    byServer.clear();
    retired.clear();
    network.close();
  }
}
