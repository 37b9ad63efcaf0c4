package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.STANDBY;

import com.google.common.collect.Comparators;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.ErrorCode;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * One active namenode's right to write the shared log, and to answer from its own rows. It ends for
 * good with the first append that fails, or when it is closed.
 *
 * <p>The read lease runs from the start of the last append that succeeded. A successor has read
 * that entry, and serves only once a lease has passed since.
 */
public final class SharedJournal implements Journal, AutoCloseable {
  public static final Duration LEASE = Duration.ofMillis(800);

  private static final Duration LONGEST_WAIT = Duration.ofMillis(3);

  private final RowStore store;
  private final EditLog.Appender appender;
  private final LongSupplier nanoTime;
  private final Runnable onFailure;
  private volatile long renewedNanos;
  private volatile long lastAppendNanos;
  private volatile @Nullable String failure;
  private volatile boolean closed;

  /** The rows must have every entry before the appender's first. */
  public SharedJournal(
      RowStore store, EditLog.Appender appender, LongSupplier nanoTime, Runnable onFailure) {
    this.store = store;
    this.appender = appender;
    this.nanoTime = nanoTime;
    this.onFailure = onFailure;
    this.renewedNanos = nanoTime.getAsLong() - LEASE.toNanos();
  }

  /** If so, no other namenode has served yet, and what was read before this call is current. */
  public boolean holdsLease() {
    return sinceRenewal().compareTo(LEASE) < 0;
  }

  public Duration sinceRenewal() {
    long renewed = renewedNanos;
    return Duration.ofNanos(nanoTime.getAsLong() - renewed);
  }

  /** Why an append failed, if one has. */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  public void checkOpen() throws EbbException {
    String why = failure;
    if (why != null) {
      throw cannotWrite(why);
    } else if (closed) {
      throw notActive();
    }
  }

  private static EbbException cannotWrite(@Nullable String why) {
    return new EbbException(STANDBY, "This namenode cannot write the log. %s", why);
  }

  /** An append costs five processes a round of work, whatever its size. */
  @Override
  public Duration worthWaiting() {
    return Comparators.min(Duration.ofNanos(lastAppendNanos), LONGEST_WAIT);
  }

  static EbbException notActive() {
    return new EbbException(STANDBY, "This namenode is not the active one.");
  }

  /** The other namenode is about to take over, and the call is worth repeating there. */
  @Override
  public ErrorCode whenDiskIsFull() {
    return ErrorCode.NOT_READY;
  }

  @Override
  public synchronized void commit(Transaction tx, Consumer<Edit> listener)
      throws EbbException, RocksDBException {
    checkOpen();
    byte[] entry = EditRecords.encode(tx.edit());
    if (entry.length > EditLog.MAX_ENTRY_BYTES) {
      throw new EbbException(
          NOT_READY, "An edit of %s is too large for the shared log.", Units.size(entry.length));
    }
    long began = nanoTime.getAsLong();
    try {
      appender.append(entry);
    } catch (EbbException e) {
      failure = e.getMessage();
      onFailure.run();
      throw cannotWrite(e.getMessage()).causedBy(e);
    }
    listener.accept(store.applyLogged(tx, appender.nextPosition()));
    renewedNanos = began;
    lastAppendNanos = nanoTime.getAsLong() - began;
  }

  /** Once this returns, the writer changes no more rows, and the log can be followed. */
  @Override
  public synchronized void close() {
    closed = true;
    appender.close();
  }
}
