package io.ebbfs.common.rpc;

import io.ebbfs.common.Limits;
import io.grpc.Grpc;
import io.grpc.ServerCall;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.RecvByteBufAllocator.DelegatingHandle;
import io.netty.channel.RecvByteBufAllocator.ExtendedHandle;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.util.UncheckedBooleanSupplier;
import java.net.SocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets a gRPC connection bring a whole packet in one HTTP/2 frame and one read. In frames of 16 KiB
 * it costs both ends more than its bytes do, and gRPC has no setting for that. A frame is held in
 * memory until it is whole, so this is only for peers that have shown a token.
 */
@SuppressWarnings("FutureReturnValueIgnored") // gRPC deals with a broken connection.
public final class BulkConnections extends ChannelInboundHandlerAdapter {
  private static final int LEAST_READ_BYTES = 2 << 10;
  private static final int STRANGER_READ_BYTES = 64 << 10;

  private final Map<SocketAddress, Reads> strangers = new ConcurrentHashMap<>();

  /** As a handler of the listening channel. */
  @Override
  public void channelRead(ChannelHandlerContext listener, Object accepted) {
    Channel connection = (Channel) accepted;
    SocketAddress peer = connection.remoteAddress();
    Reads reads = new Reads(connection);
    connection.config().setRecvByteBufAllocator(reads);
    strangers.put(peer, reads);
    listener.fireChannelRead(connection);
    connection.closeFuture().addListener(closed -> strangers.remove(peer, reads));
  }

  /** The call has shown a token to send packets. */
  public void admit(ServerCall<?, ?> call) {
    Reads reads = strangers.remove(call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR));
    if (reads != null) {
      reads.connection.eventLoop().execute(reads::enlarge);
    }
  }

  /** They grow on a connection that fills them. */
  private static final class Reads extends AdaptiveRecvByteBufAllocator {
    final Channel connection;
    private int mostBytes = STRANGER_READ_BYTES;

    Reads(Channel connection) {
      super(LEAST_READ_BYTES, LEAST_READ_BYTES, Limits.MAX_PACKET_BYTES);
      this.connection = connection;
    }

    void enlarge() {
      mostBytes = Limits.MAX_PACKET_BYTES;
      ChannelHandlerContext grpc = connection.pipeline().context(Http2ConnectionHandler.class);
      if (grpc != null) {
        Http2Settings settings = new Http2Settings().maxFrameSize(mostBytes);
        ((Http2ConnectionHandler) grpc.handler())
            .encoder()
            .writeSettings(grpc, settings, grpc.newPromise());
        grpc.flush();
      }
    }

    @Override
    public ExtendedHandle newHandle() {
      return new Capped((ExtendedHandle) super.newHandle());
    }

    private final class Capped extends DelegatingHandle implements ExtendedHandle {
      private final ExtendedHandle adaptive;

      Capped(ExtendedHandle adaptive) {
        super(adaptive);
        this.adaptive = adaptive;
      }

      @Override
      public ByteBuf allocate(ByteBufAllocator allocator) {
        return allocator.ioBuffer(Math.min(guess(), mostBytes));
      }

      @Override
      public boolean continueReading(UncheckedBooleanSupplier maybeMore) {
        return adaptive.continueReading(maybeMore);
      }
    }
  }
}
