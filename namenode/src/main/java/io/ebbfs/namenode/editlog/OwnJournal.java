package io.ebbfs.namenode.editlog;

import java.time.Duration;
import java.util.function.Consumer;
import org.rocksdb.RocksDBException;

/** The journal of a namenode that is alone: RocksDB's own log, synced. For one thread. */
final class OwnJournal implements Journal {
  private static final long LONGEST_WAIT_NANOS = Duration.ofMillis(1).toNanos();

  private final RowStore store;
  private long lastCommitNanos;

  OwnJournal(RowStore store) {
    this.store = store;
  }

  /** Callers who just miss a commit would wait that long for it to end, and need another sync. */
  @Override
  public Duration worthWaiting() {
    return Duration.ofNanos(Math.min(lastCommitNanos, LONGEST_WAIT_NANOS));
  }

  @Override
  public void commit(Transaction tx, Consumer<Edit> listener) throws RocksDBException {
    long began = System.nanoTime();
    listener.accept(store.commit(tx));
    lastCommitNanos = System.nanoTime() - began;
  }
}
