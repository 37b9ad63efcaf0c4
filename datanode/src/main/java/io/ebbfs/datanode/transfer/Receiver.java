package io.ebbfs.datanode.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.codahale.metrics.Counter;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.common.text.Causes;
import io.ebbfs.datanode.store.IncomingCopy;
import io.ebbfs.datanode.store.ReplicaStore;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The target's end of one connection whose HELLO was accepted. It runs on the connection's thread.
 */
// A failed write closes the channel, which channelInactive deals with.
@SuppressWarnings("FutureReturnValueIgnored")
final class Receiver extends FrameHandler {
  private static final Logger LOG = LoggerFactory.getLogger(Receiver.class);

  /** Reading pauses while copies that hold this much memory wait for their disk. */
  private static final int MAX_COMMITTING_BYTES = 16 << 20;

  private static final int COPY_OVERHEAD_BYTES = 4096;

  /** A source that is well closes an idle connection before this. */
  private static final Duration ABANDONED_AFTER = Link.IDLE_TIME.multipliedBy(2);

  private record Outcome(long id, int heldBytes, @Nullable Throwable failure) {}

  private final Channel channel;
  private final Reception reception;
  private final ReplicaStore store;
  private final SilenceTimer silence;
  private final Counter bytesReceived;
  private final Map<Long, IncomingCopy> open = new HashMap<>();
  private final Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
  private final Runnable wake = this::scheduleOutcomes;
  private long committingBytes;

  /** Whose data is arriving. If that copy is not open it has failed, and the data is skipped. */
  private long currentId;

  Receiver(
      Channel channel,
      Reception reception,
      ReplicaStore store,
      Duration timeout,
      Counter bytesReceived) {
    this.channel = channel;
    this.reception = reception;
    this.store = store;
    this.silence = new SilenceTimer(timeout);
    this.bytesReceived = bytesReceived;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    silence.start(channel, this::tick);
    channel.writeAndFlush(Frames.empty(buffer(), Frames.WELCOME, Frames.PROTOCOL));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    silence.reset();
    store.wakeups().batch(() -> super.channelRead(context, message));
  }

  @Override
  void onFrame(byte type, long id, ByteBuffer body, int dataBytes) throws IOException {
    switch (type) {
      case Frames.BEGIN -> begin(id, body);
      case Frames.PIECE -> piece(id, body, dataBytes);
      case Frames.ABORT -> abort(id);
      case Frames.ALIVE -> {}
      default -> throw Frames.unexpected(type);
    }
  }

  private void begin(long id, ByteBuffer body) throws IOException {
    if (body.remaining() < Frames.BEGIN_BYTES
        || open.size() == Frames.MAX_OPEN_COPIES + Frames.MAX_PACED_COPIES
        || open.containsKey(id)) {
      throw Frames.unexpected(Frames.BEGIN);
    }
    long block = body.getLong();
    long length = body.getLong();
    double maxFill = body.getDouble();
    int tokenBytes = Short.toUnsignedInt(body.getShort());
    if (tokenBytes > body.remaining()) {
      throw Frames.unexpected(Frames.BEGIN);
    }
    String token = text(body, tokenBytes);
    try {
      reception.checkCopy(channel, block, length, token);
      open.put(id, store.receive(block, length, text(body, body.remaining()), maxFill));
    } catch (IOException e) {
      fail(id, e);
    }
  }

  private static String text(ByteBuffer body, int size) {
    byte[] bytes = new byte[size];
    body.get(bytes);
    return new String(bytes, UTF_8);
  }

  private void piece(long id, ByteBuffer checksums, int dataBytes) {
    currentId = id;
    IncomingCopy copy = open.get(id);
    try {
      if (copy != null) {
        copy.expect(checksums, dataBytes);
      }
    } catch (IOException e) {
      fail(id, e);
    }
  }

  @Override
  void onData(ByteBuffer data) {
    long id = currentId;
    IncomingCopy copy = open.get(id);
    if (copy == null) {
      return;
    }
    try {
      copy.write(data);
    } catch (IOException e) {
      fail(id, e);
      return;
    }
    bytesReceived.inc(data.remaining());
    if (copy.isComplete()) {
      open.remove(id);
      commit(id, copy);
    }
  }

  private void commit(long id, IncomingCopy copy) {
    int held = copy.heldBytes() + COPY_OVERHEAD_BYTES;
    committingBytes += held;
    adjustReading();
    copy.commit()
        .whenComplete(
            (done, failure) -> {
              outcomes.add(new Outcome(id, held, failure));
              store.wakeups().request(wake);
            });
  }

  private void scheduleOutcomes() {
    try {
      channel.eventLoop().execute(this::sendOutcomes);
    } catch (RejectedExecutionException e) {
      LOG.debug("A copy was committed after the transfer threads had stopped", e);
    }
  }

  private void sendOutcomes() {
    if (outcomes.isEmpty()) {
      return;
    }
    ByteBuf out = buffer();
    for (Outcome outcome = outcomes.poll(); outcome != null; outcome = outcomes.poll()) {
      committingBytes -= outcome.heldBytes();
      Throwable failure = outcome.failure();
      if (failure == null) {
        Frames.empty(out, Frames.DONE, outcome.id());
      } else {
        Frames.failed(out, outcome.id(), failure);
      }
    }
    channel.writeAndFlush(out);
    adjustReading();
  }

  private void abort(long id) {
    IncomingCopy copy = open.remove(id);
    if (copy != null) {
      copy.abort();
    }
  }

  private void fail(long id, IOException cause) {
    abort(id);
    channel.writeAndFlush(Frames.failed(buffer(), id, cause));
  }

  private ByteBuf buffer() {
    return channel.alloc().ioBuffer();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    adjustReading();
  }

  private void adjustReading() {
    channel.config().setAutoRead(committingBytes < MAX_COMMITTING_BYTES && channel.isWritable());
  }

  private void tick() {
    if (committingBytes > 0) {
      silence.reset();
    }
    if (silence.wasJustReset() && channel.isWritable()) {
      channel.writeAndFlush(Frames.empty(buffer(), Frames.ALIVE, 0));
    } else if (silence.hasExpired() && (!open.isEmpty() || silence.exceeds(ABANDONED_AFTER))) {
      drop(new SocketTimeoutException("the source fell silent"));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    drop(cause);
  }

  private void drop(Throwable cause) {
    LOG.info(
        "Closing the transfer connection of {}: {}", channel.remoteAddress(), Causes.of(cause));
    channel.close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    open.values().forEach(IncomingCopy::abort);
    open.clear();
  }
}
