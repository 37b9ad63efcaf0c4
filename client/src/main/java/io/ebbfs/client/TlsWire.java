package io.ebbfs.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLException;

/** Netty's TLS, the same as gRPC's, driven by the calling thread. */
final class TlsWire implements Wire {
  private static final int RECEIVE_BYTES = 128 << 10;

  private final Wire socket;
  private final EmbeddedChannel tls;

  TlsWire(Wire socket, SslHandler handler) {
    // The socket has the timeout.
    handler.setHandshakeTimeoutMillis(0);
    this.socket = socket;
    this.tls = new EmbeddedChannel(handler);
  }

  /** Before the handshake has ended, the bytes leave only in the course of the next read. */
  @Override
  public void write(ByteBuffer bytes) throws IOException {
    tls.writeOutbound(Unpooled.copiedBuffer(bytes));
    sendRecords();
  }

  @Override
  public void read(ByteBuffer into) throws IOException {
    while (tls.inboundMessages().isEmpty()) {
      receiveRecords();
      sendRecords();
    }
    while (into.hasRemaining() && tls.inboundMessages().peek() instanceof ByteBuf plain) {
      int bytes = Math.min(into.remaining(), plain.readableBytes());
      into.put(plain.nioBuffer(plain.readerIndex(), bytes));
      if (!plain.skipBytes(bytes).isReadable()) {
        tls.<ByteBuf>readInbound().release();
      }
    }
  }

  private void receiveRecords() throws IOException {
    ByteBuf records = tls.alloc().directBuffer(RECEIVE_BYTES);
    try {
      ByteBuffer room = records.nioBuffer(0, RECEIVE_BYTES);
      socket.read(room);
      tls.writeInbound(records.writerIndex(room.position()).retain());
    } catch (DecoderException e) {
      throw new SSLException(e.getCause());
    } finally {
      records.release();
    }
  }

  private void sendRecords() throws IOException {
    for (ByteBuf records; (records = tls.readOutbound()) != null; ) {
      try {
        socket.write(records.nioBuffer());
      } finally {
        records.release();
      }
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Whatever fails now is of no interest.
  public void close() {
    socket.close();
    tls.pipeline().close();
    tls.runPendingTasks();
    tls.releaseInbound();
    tls.releaseOutbound();
  }
}
