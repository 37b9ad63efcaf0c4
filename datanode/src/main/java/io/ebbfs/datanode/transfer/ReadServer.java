package io.ebbfs.datanode.transfer;

import com.codahale.metrics.Counter;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.common.text.Causes;
import io.ebbfs.datanode.store.ReplicaRange;
import io.ebbfs.datanode.store.ReplicaReader;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.proto.FramedRead;
import io.ebbfs.proto.ReadBlockRequest;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the reads of one client's connection, as fast as the client takes their bytes. It runs on
 * the connection's thread, which also waits for the disk. A read that fails ends the connection.
 */
// A failed write closes the channel, which channelInactive deals with.
@SuppressWarnings("FutureReturnValueIgnored")
final class ReadServer extends FrameHandler {
  private static final Logger LOG = LoggerFactory.getLogger(ReadServer.class);

  /** It is long, as a reader that pauses may have the end of its answer still in the socket. */
  private static final long IDLE_MINUTES = 30;

  /** A stalled reader holds about two such pieces in memory. */
  private static final int TLS_PIECE_BYTES = 60 << 10;

  private record Read(long block, ReplicaRange range, Pieces pieces) {}

  private final Channel channel;
  private final Reception reception;
  private final ReplicaStore store;
  private final Counter bytesRead;
  private @Nullable Read last;

  /** Whether {@link #last} has pieces that are still to be queued. */
  private boolean sending;

  private boolean failed;
  private boolean usedLately;

  ReadServer(Channel channel, Reception reception, ReplicaStore store, Counter bytesRead) {
    this.channel = channel;
    this.reception = reception;
    this.store = store;
    this.bytesRead = bytesRead;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    Future<?> checks =
        context
            .executor()
            .scheduleWithFixedDelay(
                this::closeIfIdle, IDLE_MINUTES, IDLE_MINUTES, TimeUnit.MINUTES);
    channel.closeFuture().addListener(closed -> checks.cancel(false));
  }

  private void closeIfIdle() {
    if (!usedLately && !isBusy()) {
      channel.close();
    }
    usedLately = isBusy();
  }

  private boolean isBusy() {
    return sending || !channel.isWritable() || (last != null && last.pieces().areWaiting());
  }

  @Override
  void onFrame(byte type, long id, ByteBuffer body, int dataBytes) throws IOException {
    if (type != Frames.READ || failed || isBusy()) {
      throw Frames.unexpected(type);
    }
    usedLately = true;
    FramedRead read = FramedRead.parseFrom(body);
    try {
      reception.checkRead(channel, read);
      last = open(read.getRequest());
    } catch (IOException e) {
      fail(read.getRequest().getReplica().getBlockId(), e);
      return;
    }
    sending = true;
    send();
  }

  private Read open(ReadBlockRequest request) throws IOException {
    long block = store.blockOf(request.getReplica());
    ReplicaReader reader = store.read(block);
    try {
      return new Read(
          block, new ReplicaRange(request, reader.length()), new Pieces(reader, bytesRead));
    } catch (EbbException e) {
      reader.close();
      throw e;
    }
  }

  @Override
  void onData(ByteBuffer data) throws IOException {
    throw Frames.unexpected(Frames.PIECE);
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (sending && channel.isWritable()) {
      // Unlike a plain task, a scheduled one lets the thread's other connections go first.
      channel.eventLoop().schedule(this::send, 0, TimeUnit.NANOSECONDS);
    }
  }

  private void send() {
    Read read = last;
    if (read == null || !sending) {
      return;
    }
    ReplicaRange range = read.range();
    int most = Pieces.canSendFiles(channel) ? Frames.MAX_DATA_BYTES : TLS_PIECE_BYTES;
    try {
      while (range.hasMore() && channel.isWritable()) {
        int bytes = range.nextBytes(most);
        read.pieces().write(channel, range.nextOffset(), range.nextOffset(), bytes);
        range.advance(bytes);
      }
      if (!range.hasMore()) {
        stopSending();
        range.requireAnswered();
      }
      channel.flush();
    } catch (IOException e) {
      fail(read.block(), e);
    }
  }

  private void stopSending() {
    if (sending && last != null) {
      sending = false;
      last.pieces().close();
    }
  }

  private void fail(long block, IOException cause) {
    failed = true;
    stopSending();
    if (!(cause instanceof EbbException)) {
      store.recheck(block);
    }
    channel
        .writeAndFlush(Frames.failed(channel.alloc().ioBuffer(), Frames.PROTOCOL, cause))
        .addListener(ChannelFutureListener.CLOSE);
  }

  /** Hanging up is how a client gives a read up. */
  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    LOG.debug("Closing the connection of {}: {}", channel.remoteAddress(), Causes.of(cause));
    channel.close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    stopSending();
    if (last != null && last.pieces().diskFailed()) {
      store.recheck(last.block());
    }
  }
}
