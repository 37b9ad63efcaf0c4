package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.SECOND;

import com.google.common.primitives.Longs;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.TransferFailure;
import io.ebbfs.proto.TransferFailure.Side;
import io.ebbfs.testcluster.sim.SimNode.Route;
import java.util.function.Consumer;

/** One copy between two modelled datanodes, at the speed of the slowest part on its way. */
final class SimTransfer {
  private static final long SILENCE = 4 * SECOND;

  private final Events events;
  private final SimNode source;
  private final SimNode target;
  private final Actor sender;
  private final Actor receiver;
  private final Transfer order;
  private final Consumer<TransferFailure> failures;
  private boolean over;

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
    SimDisk disk = target.storage.roomFor(order.getLength(), order.getTargetDiskId());
    if (events.now() > startBy) {
      fail(Side.UNKNOWN, "It expired.");
    } else if (replica == null || !replica.isGood(order.getLength())) {
      fail(Side.SOURCE, "The source has no good replica.");
    } else if (!receiver.isRunning() || disk == null) {
      fail(Side.TARGET, "The target is down or full.");
    } else {
      long bytes = replica.length;
      long takes =
          Longs.max(
              replica.disk.rate.book(bytes),
              source.sending.book(bytes),
              target.receiving.book(bytes),
              disk.rate.book(bytes));
      sender.after(takes, () -> sendLastByte(replica));
    }
  }

  private void sendLastByte(SimReplica replica) {
    if (over) {
      return;
    }
    if (replica.rotten || replica.disk.failed) {
      source.storage.recheck(replica);
      fail(Side.SOURCE, "The source's bytes are bad.");
      return;
    }
    sender.after(SILENCE, () -> fail(Side.UNKNOWN, "The target fell silent."));
    if (!source.isCut(Route.DATA) && !target.isCut(Route.DATA)) {
      // From here the copy may land even though the source has given it up.
      receiver.after(events.latency(), () -> land(replica.length));
    }
  }

  private void land(long length) {
    SimDisk disk = target.storage.roomFor(length, order.getTargetDiskId());
    if (disk == null) {
      sender.after(events.latency(), () -> fail(Side.TARGET, "The target is full."));
    } else {
      target.storage.install(order.getBlockId(), length, disk);
      sender.after(events.latency(), () -> over = true);
    }
  }

  void withdraw() {
    fail(Side.UNKNOWN, "It was withdrawn.");
  }

  private void fail(Side side, String why) {
    if (!over) {
      over = true;
      failures.accept(
          TransferFailure.newBuilder()
              .setTransferId(order.getId())
              .setSide(side)
              .setCause(Failure.newBuilder().setCode(ErrorCode.IO_ERROR).setMessage(why))
              .build());
    }
  }
}
