package io.ebbfs.datanode.pipeline;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.DataServiceGrpc.DataServiceStub;
import io.ebbfs.proto.NodeAddress;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ScheduledExecutorService;

/** Lasting channels to the datanodes that follow this one in pipelines. */
final class Peers implements AutoCloseable {
  private static final int MAX_CHANNELS = 1024;

  private final Network network;
  private final Duration clientTimeout;

  /** A channel that is evicted finishes its calls first. */
  private final Cache<HostAndPort, ManagedChannel> channels =
      CacheBuilder.newBuilder()
          .maximumSize(MAX_CHANNELS)
          .<HostAndPort, ManagedChannel>removalListener(
              removed -> Objects.requireNonNull(removed.getValue()).shutdown())
          .build();

  Peers(Network network, Duration clientTimeout) {
    this.network = network;
    this.clientTimeout = clientTimeout;
  }

  static HostAndPort addressOf(NodeAddress peer) {
    return HostAndPort.fromParts(peer.getHost(), peer.getPort());
  }

  synchronized DataServiceStub stub(NodeAddress peer, String token) throws EbbException {
    HostAndPort address = addressOf(peer);
    ManagedChannel channel = channels.getIfPresent(address);
    // A channel that is backing off would fail the call although the peer may be back.
    if (channel == null || channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      channel = network.channel(address);
      channels.put(address, channel);
    }
    return DataServiceGrpc.newStub(channel).withInterceptors(Headers.showing(() -> token));
  }

  /**
   * How long to wait for an ack when {@code membersAfter} nodes follow. The wait grows towards the
   * client's but never reaches it, so the node next to a silent one is the first to speak.
   */
  Duration patience(int membersAfter) {
    return Duration.ofMillis(
        clientTimeout.toMillis() * 9 * membersAfter / (10L * (membersAfter + 1)));
  }

  ScheduledExecutorService timer() {
    return network.loops();
  }

  @Override
  public synchronized void close() {
    channels.asMap().values().forEach(ManagedChannel::shutdownNow);
  }
}
