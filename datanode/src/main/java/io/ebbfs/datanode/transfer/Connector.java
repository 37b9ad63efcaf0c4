package io.ebbfs.datanode.transfer;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.ClientTls;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;

/** Opens connections to other datanodes' transfer ports, with TLS where their host needs it. */
final class Connector implements AutoCloseable {
  private static final WriteBufferWaterMark SEND_QUEUE = new WriteBufferWaterMark(1 << 20, 2 << 20);

  private final ClientTls tls;
  private final BackgroundLookups lookups = new BackgroundLookups();
  private final Bootstrap template =
      new Bootstrap()
          .channel(NioSocketChannel.class)
          .resolver(lookups)
          .option(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
          .option(ChannelOption.WRITE_BUFFER_WATER_MARK, SEND_QUEUE)
          .option(ChannelOption.MESSAGE_SIZE_ESTIMATOR, Pieces.SIZES);

  Connector(Config config) {
    this.tls = new ClientTls(config);
  }

  ChannelFuture connect(EventLoop loop, HostAndPort peer, ChannelHandler handler)
      throws EbbException {
    SslContext secure = tls.contextFor(peer.getHost());
    ChannelHandler setUp =
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel channel) {
            if (secure != null) {
              channel
                  .pipeline()
                  .addLast(secure.newHandler(channel.alloc(), peer.getHost(), peer.getPort()));
            }
            channel.pipeline().addLast(handler);
          }
        };
    return template.clone(loop).handler(setUp).connect(peer.getHost(), peer.getPort());
  }

  @Override
  public void close() {
    lookups.close();
  }
}
