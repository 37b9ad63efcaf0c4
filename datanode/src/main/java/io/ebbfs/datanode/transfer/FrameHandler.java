package io.ebbfs.datanode.transfer;

import io.ebbfs.common.rpc.Frames;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Cuts a connection's bytes into {@link Frames}. Data is passed on as it comes, with no copy. */
abstract class FrameHandler extends ChannelInboundHandlerAdapter {
  private final ByteBuffer head =
      ByteBuffer.allocate(Frames.HEADER_BYTES + Frames.MAX_BODY_BYTES).limit(Frames.HEADER_BYTES);
  private int dataLeft;

  /** The body is valid only during the call. {@code dataBytes} follow in {@link #onData}. */
  abstract void onFrame(byte type, long id, ByteBuffer body, int dataBytes) throws IOException;

  abstract void onData(ByteBuffer data) throws IOException;

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf in = (ByteBuf) message;
    try {
      while (in.isReadable() && context.channel().isActive()) {
        if (dataLeft > 0) {
          int bytes = Math.min(dataLeft, in.readableBytes());
          dataLeft -= bytes;
          onData(in.nioBuffer(in.readerIndex(), bytes));
          in.skipBytes(bytes);
        } else {
          readHead(in);
        }
      }
    } catch (IOException e) {
      exceptionCaught(context, e);
    } finally {
      in.release();
    }
  }

  @Override
  public abstract void exceptionCaught(ChannelHandlerContext context, Throwable cause);

  private void readHead(ByteBuf in) throws IOException {
    int bytes = Math.min(head.remaining(), in.readableBytes());
    in.readBytes(head.slice(head.position(), bytes));
    head.position(head.position() + bytes);
    if (head.hasRemaining()) {
      return;
    }
    Frames.Header header = Frames.Header.at(head.slice(0, Frames.HEADER_BYTES));
    head.limit(Frames.HEADER_BYTES + header.bodyBytes());
    if (!head.hasRemaining()) {
      dataLeft = header.dataBytes();
      ByteBuffer body = head.slice(Frames.HEADER_BYTES, header.bodyBytes());
      onFrame(header.type(), header.id(), body, header.dataBytes());
      head.clear().limit(Frames.HEADER_BYTES);
    }
  }
}
