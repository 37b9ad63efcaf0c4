package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.NO_SPACE;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.rocksdb.RocksDBException;

/** Applies the shared log to the rows, while the writer has no journal. For one thread. */
public final class LogFollower {
  /** A read that is woken returns early, and so does not show that the log is stuck. */
  private static final int MAX_EMPTY_READS = 3;

  private final RowStore store;
  private final EditLog log;
  private final Consumer<Edit> listener;
  private final LongSupplier nanoTime;
  private long lastEntryNanos;
  private volatile long atEndNanos;

  public LogFollower(RowStore store, EditLog log, Consumer<Edit> listener, LongSupplier nanoTime) {
    this.store = store;
    this.log = log;
    this.listener = listener;
    this.nanoTime = nanoTime;
    this.lastEntryNanos = nanoTime.getAsLong();
    this.atEndNanos = lastEntryNanos;
  }

  /** Applies what has come, or waits for some. Returns whether that was all that there is. */
  public boolean advance(Duration wait) throws EbbException {
    EditLog.Entries read = log.read(store.logPosition(), wait);
    long readNanos = nanoTime.getAsLong();
    for (byte[] entry : read.entries()) {
      lastEntryNanos = readNanos;
      try (Transaction tx = store.begin(0)) {
        EditRecords.replay(entry, tx);
        if (!store.hasRoomFor(tx)) {
          throw new EbbException(NO_SPACE, "The namenode's disk is full; free space there.");
        }
        listener.accept(store.applyLogged(tx, store.logPosition() + 1));
      } catch (RocksDBException e) {
        throw View.diskFailure(e);
      }
    }
    if (read.reachedEnd()) {
      atEndNanos = readNanos;
    }
    return read.reachedEnd();
  }

  /** Applies the tail that a takeover has recovered. */
  public void advanceTo(long end) throws EbbException {
    int emptyReads = 0;
    while (store.logPosition() < end) {
      long before = store.logPosition();
      advance(SharedJournal.LEASE);
      if (store.logPosition() == before && ++emptyReads == MAX_EMPTY_READS) {
        throw new EbbException(UNREACHABLE, "Entry %d of the log cannot be read yet.", before);
      }
    }
    if (store.logPosition() > end) {
      throw new EbbException(NOT_READY, "The other namenode has taken the log over meanwhile.");
    }
  }

  /** For a former active, whose rows have lacked nothing until now. */
  public void resume() {
    atEndNanos = nanoTime.getAsLong();
  }

  /** Since the rows last had all that the log was known to hold. Any thread may ask. */
  public Duration lag() {
    long atEnd = atEndNanos;
    return Duration.ofNanos(nanoTime.getAsLong() - atEnd);
  }

  /** The last append of another namenode began before this. */
  public Duration sinceLastEntry() {
    return Duration.ofNanos(nanoTime.getAsLong() - lastEntryNanos);
  }
}
