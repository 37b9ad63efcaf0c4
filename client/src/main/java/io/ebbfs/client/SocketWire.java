package io.ebbfs.client;

import com.google.common.io.Closer;
import com.google.common.net.HostAndPort;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A socket with a selector, as nothing else in the JDK fills a direct buffer within a timeout. */
final class SocketWire implements Wire {
  private static final Logger LOG = LoggerFactory.getLogger(SocketWire.class);

  private final Closer parts = Closer.create();
  private final Duration timeout;
  private final SocketChannel socket;
  private final SelectionKey key;

  SocketWire(HostAndPort peer, Duration connectWithin, Duration timeout) throws IOException {
    this.timeout = timeout;
    try {
      socket = parts.register(SocketChannel.open());
      socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      key = socket.register(parts.register(Selector.open()), 0);
      socket.connect(new InetSocketAddress(InetAddress.getByName(peer.getHost()), peer.getPort()));
      while (!socket.finishConnect()) {
        await(SelectionKey.OP_CONNECT, connectWithin);
      }
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      if (socket.write(bytes) == 0) {
        await(SelectionKey.OP_WRITE, timeout);
      }
    }
  }

  @Override
  public void read(ByteBuffer into) throws IOException {
    int count;
    while ((count = socket.read(into)) == 0) {
      await(SelectionKey.OP_READ, timeout);
    }
    if (count < 0) {
      throw new EOFException("it closed the connection");
    }
  }

  private void await(int event, Duration most) throws IOException {
    long began = System.nanoTime();
    try {
      key.interestOps(event);
      while (key.selector().select(ready -> {}, Math.max(1, most.toMillis())) == 0) {
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException();
        } else if (System.nanoTime() - began >= most.toNanos()) {
          throw new SocketTimeoutException();
        }
      }
    } catch (CancelledKeyException | ClosedSelectorException e) {
      throw (IOException) new ClosedChannelException().initCause(e);
    }
  }

  /** Any thread may call this, and it ends a wait. */
  @Override
  public synchronized void close() {
    try {
      parts.close();
    } catch (IOException e) {
      LOG.debug("A connection did not close cleanly", e);
    }
  }
}
