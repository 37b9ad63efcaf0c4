package io.ebbfs.cli.http;

import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.vertx.core.impl.transports.NioTransport;
import io.vertx.core.transport.Transport;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Puts {@link Seats} in front of Vert.x, with one thread for both. Vert.x itself tells of a
 * connection only after its TLS handshake, which a silent stranger never begins.
 */
final class SeatedTransport extends NioTransport implements Transport {
  private final int seats;
  private @Nullable EventLoopGroup loop;

  SeatedTransport(int seats) {
    this.seats = seats;
  }

  @Override
  public EventLoopGroup eventLoopGroup(int type, int threads, ThreadFactory factory, int ioRatio) {
    if (loop == null) {
      loop = super.eventLoopGroup(type, 1, factory, ioRatio);
    }
    return loop;
  }

  @Override
  public ChannelFactory<ServerChannel> serverChannelFactory(boolean domainSocket) {
    return () -> {
      ServerChannel listener = new NioServerSocketChannel();
      listener.pipeline().addFirst(new Seats(seats));
      return listener;
    };
  }

  @Override
  public String name() {
    return "seated";
  }

  @Override
  public boolean available() {
    return true;
  }

  @Override
  public @Nullable Throwable unavailabilityCause() {
    return null;
  }

  @Override
  public NioTransport implementation() {
    return this;
  }
}
