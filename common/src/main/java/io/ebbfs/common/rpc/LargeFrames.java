package io.ebbfs.common.rpc;

import io.ebbfs.common.Limits;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Settings;

/**
 * Tells a gRPC client that a whole packet may come in one HTTP/2 frame. Handling it in frames of 16
 * KiB costs both ends more than its bytes do, and gRPC's builder has no setting for that.
 */
final class LargeFrames extends ChannelInboundHandlerAdapter {
  /** gRPC's handler joins the pipeline only after any TLS handshake. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // gRPC deals with a broken connection.
  public void channelReadComplete(ChannelHandlerContext context) {
    ChannelHandlerContext grpc = context.pipeline().context(Http2ConnectionHandler.class);
    if (grpc != null) {
      Http2Settings settings = new Http2Settings().maxFrameSize(Limits.MAX_PACKET_BYTES);
      ((Http2ConnectionHandler) grpc.handler())
          .encoder()
          .writeSettings(grpc, settings, grpc.newPromise());
      grpc.flush();
    }
    context.fireChannelReadComplete();
    if (grpc != null && !context.isRemoved()) {
      context.pipeline().remove(this);
    }
  }
}
