package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Network;
import io.grpc.Channel;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One client's connections, one for each server. */
final class Channels implements AutoCloseable {
  private static final Duration CLOSE_WITHIN = Duration.ofMillis(500);

  private final Network network = new Network("ebb-client");
  private final Map<HostAndPort, ManagedChannel> byServer = new HashMap<>();
  private final List<ClientInterceptor> interceptors;
  private boolean closed;

  /** The interceptors see every call. */
  Channels(ClientInterceptor... interceptors) {
    this.interceptors = List.of(interceptors);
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
    return ClientInterceptors.intercept(channel, interceptors);
  }

  @Override
  public synchronized void close() {
    closed = true;
    // A channel needs the network threads to end its calls.
    byServer.values().forEach(ManagedChannel::shutdownNow);
    try {
      long deadline = System.nanoTime() + CLOSE_WITHIN.toNanos();
      for (ManagedChannel channel : byServer.values()) {
        channel.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    byServer.clear();
    network.close();
  }
}
