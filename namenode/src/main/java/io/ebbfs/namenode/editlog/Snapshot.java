package io.ebbfs.namenode.editlog;

import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** The committed rows at one moment. It holds up no writer. */
public final class Snapshot extends View implements AutoCloseable {
  private final RocksDB db;
  private final org.rocksdb.Snapshot moment;
  private final long sequence;
  private final RecentRows recent;
  private final ReadOptions atMoment;
  private final Runnable onClose;

  Snapshot(RocksDB db, RecentRows recent, Runnable onClose) {
    this.recent = recent;
    this.db = db;
    this.moment = db.getSnapshot();
    this.sequence = moment.getSequenceNumber();
    this.atMoment = new ReadOptions().setSnapshot(moment);
    this.onClose = onClose;
  }

  @Override
  @SuppressWarnings("unchecked") // A key's first byte names its table.
  public <K, V> @Nullable V get(Table<K, V> table, K key) {
    StoredKey at = new StoredKey(table, key);
    Row known = recent.at(sequence, at);
    if (known != null) {
      return (V) known.value();
    }
    try {
      byte[] stored = db.get(atMoment, at.bytes);
      return stored == null ? null : table.values().decoder().apply(stored);
    } catch (RocksDBException e) {
      throw diskFailure(e);
    }
  }

  @Override
  RocksIterator iterator(ReadOptions options) {
    return db.newIterator(options.setSnapshot(moment));
  }

  @Override
  public void close() {
    atMoment.close();
    db.releaseSnapshot(moment);
    onClose.run();
  }
}
