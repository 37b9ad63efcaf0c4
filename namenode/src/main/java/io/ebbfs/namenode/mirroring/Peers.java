package io.ebbfs.namenode.mirroring;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.Routes;
import io.ebbfs.proto.ClusterRoute;
import io.ebbfs.proto.Peer;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.stub.ClientCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;

/** Asks other sites' namenodes short questions. Bytes are the workers' business. Thread-safe. */
public final class Peers implements AutoCloseable {
  private static final Duration DEADLINE = Duration.ofSeconds(5);

  /** Far longer than any call. Each route has threads, and a rule may be long gone. */
  private static final Duration KEPT_UNUSED = Duration.ofMinutes(1);

  private record Cluster(
      List<NamenodeAddress> namenodes, Network network, Map<HostAndPort, ManagedChannel> channels) {
    void close() {
      channels.values().forEach(ManagedChannel::shutdownNow);
      network.close();
    }
  }

  private final Cache<ClusterRoute, Cluster> clusters;

  public Peers(Ticker ticker) {
    this.clusters =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .ticker(ticker)
            .expireAfterAccess(KEPT_UNUSED)
            .<ClusterRoute, Cluster>removalListener(
                removed -> requireNonNull(removed.getValue()).close())
            .build();
  }

  /** Both namenodes of a pair are asked at once, and only the active answers. */
  <Q, R> CompletableFuture<R> call(Peer peer, MethodDescriptor<Q, R> method, Q request) {
    List<CompletableFuture<R>> replies = new ArrayList<>();
    try {
      channelsTo(peer.getRoute())
          .forEach(
              (address, channel) -> {
                Channel showing =
                    ClientInterceptors.intercept(channel, Headers.showing(peer::getToken));
                replies.add(
                    send(
                        showing.newCall(method, CallOptions.DEFAULT.withDeadlineAfter(DEADLINE)),
                        request,
                        address));
              });
    } catch (EbbException e) {
      return CompletableFuture.failedFuture(e);
    }
    return firstOf(replies);
  }

  private static <Q, R> CompletableFuture<R> send(
      ClientCall<Q, R> call, Q request, HostAndPort address) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    ListenableFuture<R> sent = ClientCalls.futureUnaryCall(call, request);
    sent.addListener(
        () -> {
          try {
            reply.complete(Futures.getDone(sent));
          } catch (ExecutionException e) {
            reply.completeExceptionally(RpcErrors.fromStatus(e, "the namenode at " + address));
          }
        },
        directExecutor());
    return reply;
  }

  /** The first to succeed. If none does, a last word counts for more than a standby's. */
  static <R> CompletableFuture<R> firstOf(List<CompletableFuture<R>> replies) {
    CompletableFuture<R> first = new CompletableFuture<>();
    Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    for (CompletableFuture<R> reply : replies) {
      var unused =
          reply.whenComplete(
              (result, failure) -> {
                if (failure == null) {
                  first.complete(result);
                } else if (failures.add(failure) && failures.size() == replies.size()) {
                  first.completeExceptionally(
                      failures.stream().filter(Peers::isLastWord).findAny().orElse(failure));
                }
              });
    }
    return first;
  }

  private static boolean isLastWord(Throwable failure) {
    return failure instanceof EbbException refusal && !refusal.isRetryable();
  }

  private synchronized Map<HostAndPort, ManagedChannel> channelsTo(ClusterRoute route)
      throws EbbException {
    Cluster cluster = clusters.getIfPresent(route);
    if (cluster == null) {
      Config config = Routes.follow(route);
      cluster =
          new Cluster(NamenodeAddress.all(config), new Network("peer", config), new HashMap<>());
      clusters.put(route, cluster);
    }

    for (NamenodeAddress namenode : cluster.namenodes()) {
      ManagedChannel channel = cluster.channels().get(namenode.address());
      // After a failure gRPC refuses calls until its own backoff ends, which grows to minutes.
      if (channel == null || channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
        Optional.ofNullable(channel).ifPresent(ManagedChannel::shutdown);
        cluster.channels().put(namenode.address(), cluster.network().channel(namenode.address()));
      }
    }
    return Map.copyOf(cluster.channels());
  }

  @Override
  public synchronized void close() {
    clusters.invalidateAll();
  }
}
