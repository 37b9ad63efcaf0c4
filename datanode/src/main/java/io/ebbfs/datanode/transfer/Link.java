package io.ebbfs.datanode.transfer;

import static io.ebbfs.proto.ErrorCode.CHECKSUM_MISMATCH;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.BlockGrants;
import io.ebbfs.common.security.Tls;
import io.ebbfs.common.text.Causes;
import io.ebbfs.common.text.Units;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.proto.BlockGrant;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.TransferFailure.Side;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The source's end of one connection. Small replicas and the pieces of a few large ones take turns,
 * as fast as the socket drains. A paced copy has a turn only when a piece of it is due. Every
 * method runs on {@link #loop}.
 */
// A failed write closes the channel, which channelInactive deals with.
@SuppressWarnings("FutureReturnValueIgnored")
final class Link extends FrameHandler {
  static final Duration IDLE_TIME = Duration.ofMinutes(5);

  final EventLoop loop;
  private final NodeAddress target;
  private final ReplicaStore store;
  private final SilenceTimer silence;
  private final Counter bytesSent;
  private final Runnable onClose;
  private final Queue<TransferOrder> waitingSmall = new ArrayDeque<>();
  private final Queue<TransferOrder> waitingLarge = new ArrayDeque<>();
  private final Queue<TransferOrder> waitingPaced = new ArrayDeque<>();
  private final List<Queue<TransferOrder>> allWaiting =
      List.of(waitingSmall, waitingLarge, waitingPaced);

  /** The unpaced copies with pieces left to send, in the order of their turns. */
  private final Queue<OutgoingCopy> sending = new ArrayDeque<>();

  /** The paced copies with pieces left to send. */
  private final Timetable paced;

  /** The copies that have begun and have no answer yet. */
  private final Map<Long, OutgoingCopy> started = new HashMap<>();

  private @Nullable Channel channel;

  /** That of the latest order, to sign HELLO with. */
  private @Nullable Function<BlockGrant.Builder, String> signer;

  private long lastId;
  private boolean welcomed;
  private boolean closed;

  Link(
      EventLoop loop,
      NodeAddress target,
      ReplicaStore store,
      Duration timeout,
      Counter bytesSent,
      Runnable onClose) {
    this.loop = loop;
    this.target = target;
    this.store = store;
    this.silence = new SilenceTimer(timeout);
    this.bytesSent = bytesSent;
    this.onClose = onClose;
    this.paced = new Timetable(loop, this::pump);
  }

  /** Queues orders, and connects for the first. Returns false if the link is closed. */
  boolean offer(List<TransferOrder> orders, Connector connector) {
    if (closed) {
      return false;
    }
    if (isIdle()) {
      silence.reset();
    }
    for (TransferOrder order : orders) {
      signer = order.signer();
      boolean small = order.transfer().getLength() <= Frames.MAX_DATA_BYTES;
      (order.isPaced() ? waitingPaced : small ? waitingSmall : waitingLarge).add(order);
    }
    if (channel == null) {
      connect(connector);
    }
    pump();
    return true;
  }

  private void connect(Connector connector) {
    ChannelFuture connecting;
    try {
      connecting = connector.connect(loop, address(), this);
    } catch (EbbException e) {
      close(Side.SOURCE, e.toFailure());
      return;
    }
    channel = connecting.channel();
    silence.start(channel, this::tick);
    connecting.addListener(
        result -> {
          if (!result.isSuccess()) {
            close(Side.TARGET, unreachable("Cannot reach", Causes.of(result.cause())));
          }
        });
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    ByteBuffer token =
        UTF_8.encode(requireNonNull(signer).apply(BlockGrants.connect(target.getId())));
    context.writeAndFlush(
        Frames.withBody(context.alloc().ioBuffer(), Frames.HELLO, Frames.PROTOCOL, token));
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (context.channel().isWritable()) {
      // Not from within the flush that made room, and only after the answers have been read.
      // Unlike a plain task, a scheduled one lets the loop serve its sockets first.
      loop.schedule(this::pump, 0, TimeUnit.NANOSECONDS);
    }
  }

  private void pump() {
    Channel out = channel;
    if (out == null || !welcomed) {
      return;
    }
    while (out.isWritable() && hasWork()) {
      int smallBytes = 0;
      while (!waitingSmall.isEmpty() && smallBytes < Frames.MAX_DATA_BYTES && mayStart()) {
        smallBytes += start(out, waitingSmall.remove());
      }
      if (!waitingLarge.isEmpty() && sending.size() < Frames.MAX_OPEN_COPIES - 1) {
        start(out, waitingLarge.remove());
      } else if (!sending.isEmpty()) {
        sendPiece(out, sending.remove());
      }
      pumpPaced(out);
    }
    out.flush();
    // A full socket calls again when it has room.
    if (out.isWritable()) {
      paced.setAlarm();
    }
  }

  /** All paced copies together get one turn. */
  private void pumpPaced(Channel out) {
    while (mayStartPaced()) {
      start(out, waitingPaced.remove());
    }
    int bytes = 0;
    while (bytes < Frames.MAX_DATA_BYTES && paced.hasDue()) {
      bytes += sendPiece(out, paced.takeFirst());
    }
  }

  private boolean hasWork() {
    return !waitingSmall.isEmpty()
        || !waitingLarge.isEmpty()
        || !sending.isEmpty()
        || mayStartPaced()
        || paced.hasDue();
  }

  private boolean mayStartPaced() {
    return !waitingPaced.isEmpty() && !paced.isFull();
  }

  private boolean mayStart() {
    return sending.size() < Frames.MAX_OPEN_COPIES;
  }

  /** Returns how many bytes it queued. */
  private int start(Channel out, TransferOrder order) {
    if (!order.mayStart().getAsBoolean()) {
      order.fail(Side.UNKNOWN, dropped("expired before it could start"));
      return 0;
    }
    try {
      OutgoingCopy copy = OutgoingCopy.open(++lastId, order, target.getId(), store, bytesSent);
      started.put(copy.id, copy);
      if (order.isPaced()) {
        paced.add(copy);
        return 0;
      }
      return sendPiece(out, copy);
    } catch (IOException e) {
      failAtSource(order, e);
      return 0;
    }
  }

  private int sendPiece(Channel out, OutgoingCopy copy) {
    try {
      int bytes = copy.writePiece(out);
      if (copy.hasPiecesLeft() && copy.order.isPaced()) {
        paced.add(copy);
      } else if (copy.hasPiecesLeft()) {
        sending.add(copy);
      }
      return bytes;
    } catch (IOException e) {
      abort(out, copy);
      failAtSource(copy.order, e);
      return 0;
    }
  }

  private void abort(Channel out, OutgoingCopy copy) {
    forget(copy.id);
    out.write(Frames.empty(out.alloc().ioBuffer(), Frames.ABORT, copy.id));
  }

  private @Nullable OutgoingCopy forget(long id) {
    OutgoingCopy copy = started.remove(id);
    if (copy != null) {
      if (copy.order.isPaced()) {
        paced.remove(copy);
      } else {
        sending.remove(copy);
      }
      copy.stopCutting();
    }
    return copy;
  }

  private void failAtSource(TransferOrder order, IOException cause) {
    if (cause instanceof EbbException explained) {
      order.fail(Side.SOURCE, explained.toFailure());
    } else {
      failAfterRecheck(order, Side.SOURCE, RpcErrors.toFailure(cause));
    }
  }

  /** A corrupt replica is reported first, so that the namenode does not choose it again. */
  private void failAfterRecheck(TransferOrder order, Side sideIfSound, Failure cause) {
    store
        .recheck(order.transfer().getBlockId())
        .exceptionally(unreadable -> true)
        .thenAccept(corrupt -> order.fail(corrupt ? Side.SOURCE : sideIfSound, cause));
  }

  /** Drops some of the orders that have not started, and some of those with pieces left to send. */
  void withdraw(Predicate<TransferOrder> ifWaiting, Predicate<TransferOrder> ifStarted) {
    Failure cause = dropped("was withdrawn");
    for (Queue<TransferOrder> waiting : allWaiting) {
      waiting.stream().filter(ifWaiting).forEach(order -> order.fail(Side.UNKNOWN, cause));
      waiting.removeIf(ifWaiting);
    }
    Channel out = channel;
    if (out != null) {
      for (OutgoingCopy copy : List.copyOf(started.values())) {
        if (copy.hasPiecesLeft() && ifStarted.test(copy.order)) {
          abort(out, copy);
          copy.order.fail(Side.UNKNOWN, cause);
        }
      }
      pump();
    }
  }

  @Override
  void onFrame(byte type, long id, ByteBuffer body, int dataBytes) throws IOException {
    silence.reset();
    switch (type) {
      case Frames.WELCOME -> welcome(id);
      case Frames.DONE -> forget(id);
      case Frames.FAILED -> refused(id, Failure.parseFrom(body));
      case Frames.ALIVE -> {}
      default -> throw Frames.unexpected(type);
    }
  }

  @Override
  void onData(ByteBuffer data) throws IOException {
    throw Frames.unexpected(Frames.PIECE);
  }

  private void welcome(long protocol) {
    try {
      Frames.requireSameVersion(protocol);
    } catch (EbbException e) {
      close(Side.TARGET, e.toFailure());
      return;
    }
    welcomed = true;
    pump();
  }

  private void refused(long id, Failure cause) {
    if (!welcomed) {
      close(Side.TARGET, cause);
      return;
    }
    OutgoingCopy copy = forget(id);
    if (copy != null && cause.getCode() == CHECKSUM_MISMATCH) {
      failAfterRecheck(copy.order, Side.UNKNOWN, cause);
    } else if (copy != null) {
      copy.order.fail(Side.TARGET, cause);
    }
    if (mayStartPaced()) {
      pump();
    }
  }

  private void tick() {
    if (!isIdle() && silence.hasExpired()) {
      close(Side.TARGET, unreachable("No answer came from", "for " + Units.time(silence.timeout)));
    } else if (isIdle() && silence.exceeds(IDLE_TIME)) {
      close(Side.UNKNOWN, Failure.getDefaultInstance());
    } else if (!paced.isEmpty() && channel != null && channel.isWritable()) {
      // The target answers, so neither end takes a long wait for silence.
      channel.writeAndFlush(Frames.empty(channel.alloc().ioBuffer(), Frames.ALIVE, 0));
    }
  }

  private boolean isIdle() {
    return started.isEmpty() && allWaiting.stream().allMatch(Queue::isEmpty);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    Tls.explain(cause, describeTarget())
        .ifPresentOrElse(
            distrust -> close(Side.TARGET, distrust.toFailure()), () -> lost(Causes.of(cause)));
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    lost("it was closed");
  }

  private void lost(String reason) {
    close(welcomed ? Side.UNKNOWN : Side.TARGET, unreachable("Lost the connection to", reason));
  }

  /** Fails every order that is left. */
  private void close(Side side, Failure cause) {
    if (closed) {
      return;
    }
    closed = true;
    onClose.run();
    if (channel != null) {
      channel.close();
    }
    store.wakeups().batch(() -> failAll(side, cause));
    paced.setAlarm();
  }

  private void failAll(Side side, Failure cause) {
    for (OutgoingCopy copy : List.copyOf(started.values())) {
      forget(copy.id);
      if (copy.diskFailed()) {
        failAfterRecheck(copy.order, side, cause);
      } else {
        copy.order.fail(side, cause);
      }
    }
    for (Queue<TransferOrder> waiting : allWaiting) {
      waiting.forEach(order -> order.fail(side, cause));
      waiting.clear();
    }
  }

  private Failure unreachable(String what, String detail) {
    return new EbbException(UNREACHABLE, "%s %s (%s).", what, describeTarget(), detail).toFailure();
  }

  private String describeTarget() {
    return "datanode " + target.getName() + " at " + address();
  }

  private HostAndPort address() {
    return HostAndPort.fromParts(target.getHost(), target.getTransferPort());
  }

  private static Failure dropped(String reason) {
    return Failure.newBuilder().setCode(REFUSED).setMessage("The copy " + reason + ".").build();
  }
}
