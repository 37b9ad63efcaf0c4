package io.ebbfs.datanode.transfer;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** Cuts a connection's bytes into {@link Frames}. Data is passed on as it comes, with no copy. */
abstract class FrameHandler extends ChannelInboundHandlerAdapter {
  private static final int BODY_SIZE_AT = 9;
  private static final int DATA_SIZE_AT = 13;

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
    byte type = head.get(0);
    int bodyBytes = head.getInt(BODY_SIZE_AT);
    int dataBytes = head.getInt(DATA_SIZE_AT);
    if (bodyBytes < 0
        || bodyBytes > Frames.MAX_BODY_BYTES
        || dataBytes < 0
        || dataBytes > (type == Frames.PIECE ? Frames.MAX_DATA_BYTES : 0)) {
      throw new ProtocolException("the peer sent a frame of an impossible size");
    }
    head.limit(Frames.HEADER_BYTES + bodyBytes);
    if (!head.hasRemaining()) {
      dataLeft = dataBytes;
      onFrame(type, head.getLong(1), head.slice(Frames.HEADER_BYTES, bodyBytes), dataBytes);
      head.clear().limit(Frames.HEADER_BYTES);
    }
  }

  static ProtocolException unexpected(byte type) {
    return new ProtocolException("the peer sent an unexpected frame of type " + type);
  }
}
