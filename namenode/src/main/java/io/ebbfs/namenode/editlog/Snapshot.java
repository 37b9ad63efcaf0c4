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
  private final ReadOptions atMoment;
  private final Runnable onClose;

  Snapshot(RocksDB db, Runnable onClose) {
    this.db = db;
    this.moment = db.getSnapshot();
    this.atMoment = new ReadOptions().setSnapshot(moment);
    this.onClose = onClose;
  }

  @Override
  public <K, V> @Nullable V get(Table<K, V> table, K key) {
    try {
      byte[] stored = db.get(atMoment, table.encodeKey(key));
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
