package io.ebbfs.cli.http;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * For a listening channel: keeps so many connections, and makes room for a further one at the cost
 * of the address that has most. Only the listener's thread may run the connections.
 */
final class Seats extends ChannelInboundHandlerAdapter {
  /** Oldest first, with their addresses. */
  private final Map<SocketChannel, String> open = new LinkedHashMap<>();

  private final int most;

  Seats(int most) {
    this.most = most;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows from a close.
  public void channelRead(ChannelHandlerContext listener, Object accepted) {
    if (open.size() >= most) {
      SocketChannel victim = oldestOfGreediest();
      open.remove(victim);
      victim.close();
    }
    SocketChannel connection = (SocketChannel) accepted;
    InetSocketAddress peer = connection.remoteAddress();
    open.put(connection, peer == null ? "unknown" : peer.getHostString());
    listener.fireChannelRead(connection);
    connection.closeFuture().addListener(closed -> open.remove(connection));
  }

  private SocketChannel oldestOfGreediest() {
    Multiset<String> held = HashMultiset.create(open.values());
    return Collections.max(
        open.keySet(), Comparator.comparingInt(each -> held.count(open.get(each))));
  }
}
