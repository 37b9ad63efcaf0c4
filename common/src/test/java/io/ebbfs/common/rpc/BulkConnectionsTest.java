package io.ebbfs.common.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.Limits;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.ReplicaLength;
import io.ebbfs.proto.ReplicaRef;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.stub.StreamObserver;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BulkConnectionsTest {
  private final BulkConnections bulk = new BulkConnections();
  private final CompletableFuture<Channel> accepted = new CompletableFuture<>();
  private volatile boolean admitting;
  private final AtomicInteger largestRead = new AtomicInteger();

  @Test
  void framesAndReadsGrowOnlyOnceACallIsAdmitted() throws Exception {
    Config config = Config.of(Path.of("."), Map.of(Settings.NAMENODE_ADDRESS.key(), "127.0.0.1:0"));
    try (Network network = new Network("test", config)) {
      Server server =
          network.serve(
              Endpoint.of(config, Settings.NAMENODE_ADDRESS),
              Limits.MAX_MESSAGE_BYTES,
              new Watcher(),
              () -> ServerInterceptors.intercept(new Service(), new Gate()));
      ManagedChannel channel =
          network.channel(HostAndPort.fromParts("127.0.0.1", server.getPort()));
      var stub = DataServiceGrpc.newBlockingStub(channel);
      ReplicaRef large = ReplicaRef.newBuilder().setNodeId("x".repeat(2 << 20)).build();

      assertThat(stub.getReplicaLength(large).getLength()).isEqualTo(2 << 20);
      assertThat(stub.getReplicaLength(large).getLength()).isEqualTo(2 << 20);
      assertThat(greatestFrame()).isEqualTo(16 << 10);
      assertThat(largestRead.get()).isLessThanOrEqualTo(64 << 10);

      admitting = true;
      await()
          .until(
              () -> stub.getReplicaLength(large).getLength() > 0 && largestRead.get() > 64 << 10);
      await().until(() -> greatestFrame() == Limits.MAX_PACKET_BYTES);
      channel.shutdownNow();
      server.shutdownNow().awaitTermination();
    }
  }

  /** It changes when the client has acknowledged it. */
  private int greatestFrame() throws Exception {
    Channel connection = accepted.get();
    Http2ConnectionHandler grpc = connection.pipeline().get(Http2ConnectionHandler.class);
    return connection.eventLoop().submit(() -> grpc.decoder().localSettings().maxFrameSize()).get();
  }

  private final class Watcher extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext listener, Object connection) {
      ((Channel) connection)
          .pipeline()
          .addFirst(
              new ChannelInboundHandlerAdapter() {
                @Override
                public void channelRead(ChannelHandlerContext context, Object bytes) {
                  largestRead.accumulateAndGet(((ByteBuf) bytes).capacity(), Math::max);
                  context.fireChannelRead(bytes);
                }
              });
      accepted.complete((Channel) connection);
      bulk.channelRead(listener, connection);
    }
  }

  private final class Gate implements ServerInterceptor {
    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
      if (admitting) {
        bulk.admit(call);
      }
      return next.startCall(call, headers);
    }
  }

  private static final class Service extends DataServiceGrpc.DataServiceImplBase {
    @Override
    public void getReplicaLength(ReplicaRef request, StreamObserver<ReplicaLength> call) {
      Replies.now(
          call, () -> ReplicaLength.newBuilder().setLength(request.getNodeId().length()).build());
    }
  }
}
