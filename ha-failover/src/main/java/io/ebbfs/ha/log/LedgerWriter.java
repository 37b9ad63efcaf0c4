package io.ebbfs.ha.log;

import static com.google.common.base.Preconditions.checkArgument;
import static io.ebbfs.proto.ErrorCode.STANDBY;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.bookkeeper.client.api.LedgerMetadata;
import org.apache.bookkeeper.client.api.WriteHandle;

/** The path of an append: one entry at a time, to a ledger that is in the list. */
final class LedgerWriter {
  /** A large entry is given time as if it travelled at 10 MB/s. */
  private static final long NANOS_PER_BYTE = 100;

  private final Ledgers ledgers;
  private final Duration fenceLife;
  private final AtomicLong nextPosition;

  /** Fair, or appends that follow each other closely would keep a roll out for ever. */
  private final Lock turn = new ReentrantLock(true);

  private volatile WriteHandle ledger;
  private volatile boolean stopped;

  /** Until then, a fence that was raised since the last acknowledgement must still stand. */
  private Deadline fenceStands;

  /**
   * @param fenceStands a fence's life, counted from before the ledger was listed
   */
  LedgerWriter(
      Ledgers ledgers,
      WriteHandle ledger,
      long position,
      Duration fenceLife,
      Deadline fenceStands) {
    this.ledgers = ledgers;
    this.ledger = ledger;
    this.nextPosition = new AtomicLong(position);
    this.fenceLife = fenceLife;
    this.fenceStands = fenceStands;
  }

  WriteHandle ledger() {
    return ledger;
  }

  long nextPosition() {
    return nextPosition.get();
  }

  void append(byte[] entry) throws EbbException {
    checkArgument(entry.length <= EditLog.MAX_ENTRY_BYTES, "an entry of %s bytes", entry.length);
    turn.lock();
    try {
      requireRunning();
      Deadline renewed = Deadline.in(fenceLife);
      ledgers.await(
          ledger.appendAsync(entry), Ledgers.PATIENCE.plusNanos(entry.length * NANOS_PER_BYTE));
      if (fenceStands.hasPassed()) {
        requireStillOpen();
      }
      fenceStands = renewed;
      nextPosition.incrementAndGet();
    } catch (EbbException | RuntimeException e) {
      stopped = true;
      throw e;
    } finally {
      turn.unlock();
    }
  }

  /**
   * A journal node forgets a ledger's fence with the ledger, and would then take entries for it
   * again. So after a long silence an acknowledgement is not enough.
   */
  private void requireStillOpen() throws EbbException {
    if (!ledgers.all().contains(ledger.getId())
        || ledgers.metadata(ledger.getId()).getState() != LedgerMetadata.State.OPEN) {
      throw Ledgers.takenOver();
    }
  }

  /** Goes on in the next ledger. Every entry of the former one has been acknowledged. */
  void switchTo(WriteHandle next) throws EbbException {
    turn.lock();
    try {
      requireRunning();
      ledger = next;
    } finally {
      turn.unlock();
    }
  }

  private void requireRunning() throws EbbException {
    if (stopped) {
      throw new EbbException(STANDBY, "This namenode no longer appends to the shared log.");
    }
  }

  /** Lets no append or switch begin. */
  void stop() {
    stopped = true;
  }

  boolean isStopped() {
    return stopped;
  }
}
