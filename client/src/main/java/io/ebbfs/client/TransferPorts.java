package io.ebbfs.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.cache.CacheBuilder;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.ClientTls;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A client's connections to datanodes' transfer ports, and the buffers of the reads that use them.
 * Each serves one read at a time. Thread-safe.
 */
final class TransferPorts implements AutoCloseable {
  static final int MOST_READS = 64;
  private static final int MOST_IDLE = 64;
  private static final int BUFFER_BYTES = 256 << 10;

  /** A firewall may forget a quiet connection, and a read on it would wait in vain. */
  private static final long IDLE_NANOS = SECONDS.toNanos(30);

  /** A firewall may drop what is sent to this port alone, and gRPC is still to be tried. */
  private static final Duration CONNECT_WITHIN = Duration.ofSeconds(1);

  private static final Duration AVOID_FOR = Duration.ofMinutes(1);

  record Connection(HostAndPort port, SocketWire socket, Wire wire) {}

  private record Idle(Connection connection, long sinceNanos) {}

  private final Config config;
  private final ClientTls tls;
  private final Set<HostAndPort> avoided =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder()
              .expireAfterWrite(AVOID_FOR)
              .<HostAndPort, Boolean>build()
              .asMap());

  /** The one that was used last comes first. */
  private final Deque<Idle> idle = new ArrayDeque<>();

  private final Set<SocketWire> open = new HashSet<>();
  private final Deque<ByteBuffer> freeBuffers = new ArrayDeque<>();
  private int lentBuffers;
  private boolean closed;

  TransferPorts(Config config) {
    this.config = config;
    this.tls = new ClientTls(config);
  }

  /** Null if the port is avoided, or too many reads are under way. */
  synchronized @Nullable ByteBuffer bufferFor(HostAndPort port) {
    if (closed || lentBuffers == MOST_READS || avoided.contains(port)) {
      return null;
    }
    ByteBuffer buffer =
        freeBuffers.isEmpty() ? ByteBuffer.allocateDirect(BUFFER_BYTES) : freeBuffers.pop();
    lentBuffers++;
    return buffer;
  }

  synchronized void giveBack(ByteBuffer buffer) {
    lentBuffers--;
    freeBuffers.push(buffer);
  }

  void avoid(HostAndPort port) {
    avoided.add(port);
  }

  synchronized @Nullable Connection takeIdle(HostAndPort port) {
    long now = System.nanoTime();
    while (!idle.isEmpty() && now - idle.getLast().sinceNanos() > IDLE_NANOS) {
      discard(idle.removeLast().connection());
    }
    for (Iterator<Idle> each = idle.iterator(); each.hasNext(); ) {
      Connection connection = each.next().connection();
      if (connection.port().equals(port)) {
        each.remove();
        return connection;
      }
    }
    return null;
  }

  Connection connect(HostAndPort port) throws IOException {
    SslContext secure = tls.contextFor(port.getHost());
    SocketWire socket = new SocketWire(port, CONNECT_WITHIN, config.get(Settings.SOCKET_TIMEOUT));
    synchronized (this) {
      if (closed) {
        socket.close();
        throw new ClosedChannelException();
      }
      open.add(socket);
    }
    return new Connection(
        port,
        socket,
        secure == null
            ? socket
            : new TlsWire(
                socket,
                secure.newHandler(ByteBufAllocator.DEFAULT, port.getHost(), port.getPort())));
  }

  /** For a connection on which the last answer has been read to its end. */
  synchronized void keep(Connection connection) {
    idle.push(new Idle(connection, System.nanoTime()));
    if (closed || idle.size() > MOST_IDLE) {
      discard(idle.removeLast().connection());
    }
  }

  synchronized void discard(Connection connection) {
    open.remove(connection.socket());
    connection.wire().close();
  }

  /** The reads that are under way fail. */
  @Override
  public synchronized void close() {
    closed = true;
    while (!idle.isEmpty()) {
      discard(idle.pop().connection());
    }
    open.forEach(SocketWire::close);
    open.clear();
    freeBuffers.clear();
  }
}
