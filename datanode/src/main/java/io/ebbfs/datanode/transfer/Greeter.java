package io.ebbfs.datanode.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.common.text.Causes;
import io.ebbfs.proto.FramedRead;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * Has a new connection until its first frame has shown a token, on a thread that never waits for a
 * disk. It then moves the connection to the threads and the handler for its kind.
 */
// A failed write closes the channel, and nothing else is held.
@SuppressWarnings("FutureReturnValueIgnored")
final class Greeter extends ByteToMessageDecoder {
  /** For the TLS handshake and the first frame together, however their bytes trickle in. */
  private static final Duration DEADLINE = Duration.ofSeconds(5);

  record Host(EventLoopGroup loops, Function<Channel, ChannelHandler> handler) {}

  record Hosts(Host ofReads, Host ofCopies) {}

  private final Channel channel;
  private final Reception reception;
  private final Hosts hosts;
  private final SilenceTimer silence;
  private boolean answered;
  private boolean welcomedSource;

  Greeter(Channel channel, Reception reception, Hosts hosts, Duration timeout) {
    this.channel = channel;
    this.reception = reception;
    this.hosts = hosts;
    this.silence = new SilenceTimer(Comparators.min(timeout, DEADLINE));
  }

  boolean hasWelcomedSource() {
    return welcomedSource;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    silence.start(
        channel,
        () -> {
          if (silence.hasExpired()) {
            turnAway("it did not say who it is in time");
          }
        });
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws IOException {
    if (answered || in.readableBytes() < Frames.HEADER_BYTES) {
      return;
    }
    Frames.Header header = Frames.Header.at(in.nioBuffer());
    int frameBytes = Frames.HEADER_BYTES + header.bodyBytes();
    if (in.readableBytes() < frameBytes) {
      return;
    }
    answered = true;
    ByteBuffer body = in.nioBuffer(in.readerIndex() + Frames.HEADER_BYTES, header.bodyBytes());
    try {
      switch (header.type()) {
        case Frames.HELLO -> {
          reception.checkHello(channel, header.id(), UTF_8.decode(body).toString());
          in.skipBytes(frameBytes);
          welcomedSource = true;
          moveTo(hosts.ofCopies());
        }
        case Frames.READ -> {
          if (reception.admitReader(channel, header.id(), FramedRead.parseFrom(body))) {
            moveTo(hosts.ofReads());
          }
        }
        default -> throw Frames.unexpected(header.type());
      }
    } catch (EbbException e) {
      channel
          .writeAndFlush(Frames.failed(channel.alloc().ioBuffer(), Frames.PROTOCOL, e))
          .addListener(ChannelFutureListener.CLOSE);
    }
  }

  /** The new handler gets the bytes that are left here. */
  private void moveTo(Host host) {
    silence.stop();
    channel.config().setAutoRead(false);
    // A channel that cannot be registered is closed.
    ChannelFutureListener arrive =
        moved -> {
          if (moved.isSuccess() && channel.eventLoop().isShuttingDown()) {
            // It has come after that thread closed its channels.
            channel.close();
          } else if (moved.isSuccess()) {
            channel.config().setAutoRead(true);
            channel.pipeline().addLast(host.handler().apply(channel)).remove(this);
          }
        };
    channel.deregister().addListener(left -> host.loops().register(channel).addListener(arrive));
  }

  /** A decoder that has put out nothing would ask for more, although reading is off. */
  @Override
  public void channelReadComplete(ChannelHandlerContext context) {}

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    // The words of this one are a dump of the peer's bytes, which hold its token.
    boolean plain = Throwables.getRootCause(cause) instanceof NotSslRecordException;
    turnAway(plain ? "the peer does not use TLS" : Causes.of(cause));
  }

  private void turnAway(String why) {
    answered = true;
    reception.turnedAway(channel, why);
    channel.close();
  }
}
