package io.ebbfs.testcluster.sim;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.testcluster.sim.Events.SECOND;

import com.google.common.primitives.Longs;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.TransferFailure;
import io.ebbfs.proto.TransferFailure.Side;
import io.ebbfs.testcluster.sim.SimNode.Route;
import java.util.Optional;
import java.util.function.Consumer;

/** One copy between two modelled datanodes, at the speed of the slowest part on its way. */
final class SimTransfer {
  private static final long SILENCE = 4 * SECOND;
  private static final int PACED_PIECES_PER_SECOND = 20;

  private final Events events;
  private final SimNode source;
  private final SimNode target;
  private final Actor sender;
  private final Actor receiver;
  private final Transfer order;
  private final Consumer<TransferFailure> failures;
  private boolean over;
  private long startedAt;

  SimTransfer(
      Events events,
      SimNode source,
      SimNode target,
      Transfer order,
      Consumer<TransferFailure> failures) {
    this.events = events;
    this.source = source;
    this.target = target;
    this.sender = source.process();
    this.receiver = target.process();
    this.order = order;
    this.failures = failures;
  }

  void start(long startBy) {
    if (source.ignoresTransfers) {
      return;
    }
    SimReplica replica = source.storage.find(order.getBlockId());
    if (events.now() > startBy) {
      fail(Side.UNKNOWN, IO_ERROR, "It expired.");
    } else if (replica == null || !replica.isGood(order.getLength())) {
      fail(Side.SOURCE, IO_ERROR, "The source has no good replica.");
    } else if (!receiver.isRunning()) {
      fail(Side.TARGET, IO_ERROR, "The target is down.");
    } else {
      startedAt = events.now();
      admit(replica.length).ifPresent(disk -> send(replica, disk, 0));
    }
  }

  /** The disk that takes the copy, unless the target refuses it. */
  private Optional<SimDisk> admit(long length) {
    SimDisk disk = target.storage.roomFor(length, order.getTargetDiskId(), order.getMaxFill());
    if (target.refusesCopies || disk == null) {
      ErrorCode why = target.refusesCopies ? ErrorCode.NODE_LEAVING : ErrorCode.NO_SPACE;
      sender.after(events.latency(), () -> fail(Side.TARGET, why, "The target refuses it."));
      return Optional.empty();
    }
    return Optional.of(disk);
  }

  /** A paced copy goes in pieces, none before its time. Any other is one piece. */
  private void send(SimReplica replica, SimDisk disk, long offset) {
    long rate = order.getBytesPerSecond();
    long left = replica.length - offset;
    long bytes = rate == 0 ? left : Math.min(left, Math.max(1, rate / PACED_PIECES_PER_SECOND));
    long dueAt = startedAt + (rate == 0 ? 0 : (long) ((double) (offset + bytes) * SECOND / rate));
    if (over) {
      return;
    }
    if (dueAt > events.now()) {
      sender.after(dueAt - events.now(), () -> send(replica, disk, offset));
      return;
    }
    source.bytesSent += bytes;
    sender.after(
        Longs.max(
            replica.disk.rate.book(bytes),
            source.sending.book(bytes),
            target.receiving.book(bytes),
            disk.rate.book(bytes)),
        bytes == left ? () -> sendLastByte(replica) : () -> send(replica, disk, offset + bytes));
  }

  private void sendLastByte(SimReplica replica) {
    if (over) {
      return;
    }
    if (replica.rotten || replica.disk.failed) {
      source.storage.recheck(replica);
      fail(Side.SOURCE, IO_ERROR, "The source's bytes are bad.");
      return;
    }
    sender.after(SILENCE, () -> fail(Side.UNKNOWN, IO_ERROR, "The target fell silent."));
    if (!source.isCut(Route.DATA) && !target.isCut(Route.DATA)) {
      // From here the copy may land even though the source has given it up.
      receiver.after(events.latency(), () -> land(replica.length));
    }
  }

  private void land(long length) {
    admit(length)
        .ifPresent(
            disk -> {
              target.storage.install(order.getBlockId(), length, disk);
              sender.after(events.latency(), () -> over = true);
            });
  }

  boolean isPaced() {
    return order.getBytesPerSecond() > 0;
  }

  void withdraw() {
    fail(Side.UNKNOWN, ErrorCode.REFUSED, "It was withdrawn.");
  }

  private void fail(Side side, ErrorCode code, String why) {
    if (!over) {
      over = true;
      failures.accept(
          TransferFailure.newBuilder()
              .setTransferId(order.getId())
              .setSide(side)
              .setCause(Failure.newBuilder().setCode(code).setMessage(why))
              .build());
    }
  }
}
