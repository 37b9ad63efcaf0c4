package io.ebbfs.namenode.editlog;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Edit.RowChange;
import io.ebbfs.namenode.editlog.Schema.Counter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatchWithIndex;

/** The committed rows, overlaid with the changes of one batch of operations. */
public final class Transaction extends View implements AutoCloseable {
  private final RocksDB db;
  private final ReadOptions latest = new ReadOptions();
  private final WriteBatchWithIndex overlay = new WriteBatchWithIndex(true);
  private final List<RowChange<?, ?>> changes = new ArrayList<>();
  private long txid;
  private long bytes;
  private final long nowMillis;

  Transaction(RocksDB db, long txid, long nowMillis) {
    this.db = db;
    this.txid = txid;
    this.nowMillis = nowMillis;
  }

  public long txid() {
    return txid;
  }

  void raiseTxidTo(long least) {
    txid = Math.max(txid, least);
  }

  /** The wall-clock time of this batch. */
  public long nowMillis() {
    return nowMillis;
  }

  /** Must not be called during a scan. */
  public <K, V> void put(Table<K, V> table, K key, V value) {
    try {
      byte[] stored = table.values().encoder().apply(value);
      overlay.put(table.encodeKey(key), stored);
      bytes += stored.length;
    } catch (RocksDBException e) {
      throw diskFailure(e);
    }
    changes.add(new RowChange<>(table, key, value));
  }

  /** Must not be called during a scan. */
  public <K, V> void delete(Table<K, V> table, K key) {
    try {
      overlay.delete(table.encodeKey(key));
    } catch (RocksDBException e) {
      throw diskFailure(e);
    }
    changes.add(new RowChange<>(table, key, null));
  }

  /** Adds one to a counter, and returns its new value. */
  public long next(Counter counter) {
    long next = get(counter) + 1;
    put(Schema.COUNTERS, counter, next);
    return next;
  }

  /** For an edit that changes a node or raises a replication: no earlier proof commits after it. */
  public void voidEarlierProofs() {
    put(Schema.COUNTERS, Counter.PROOF_BARRIER_TXID, txid);
  }

  /** Runs an operation. If it throws, none of its changes remain. */
  public <T> T attempt(Operation<T> operation) throws EbbException {
    int before = changes.size();
    overlay.setSavePoint();
    try {
      try {
        T result = operation.decide(this);
        overlay.popSavePoint();
        return result;
      } catch (EbbException | RuntimeException e) {
        if (changes.size() == before) {
          // A rollback would rebuild the index of the whole batch.
          overlay.popSavePoint();
        } else {
          overlay.rollbackToSavePoint();
          changes.subList(before, changes.size()).clear();
        }
        throw e;
      }
    } catch (RocksDBException e) {
      throw diskFailure(e);
    }
  }

  public boolean hasChanged(Table<?, ?> table) {
    return changes.stream().anyMatch(change -> change.table().tag() == table.tag());
  }

  /** About how many the values take. */
  long bytes() {
    return bytes;
  }

  int size() {
    return changes.size();
  }

  Edit edit() {
    return new Edit(txid, List.copyOf(changes));
  }

  WriteBatchWithIndex overlay() {
    return overlay;
  }

  @Override
  byte @Nullable [] read(byte[] key) throws RocksDBException {
    return overlay.getFromBatchAndDB(db, latest, key);
  }

  @Override
  RocksIterator iterator(ReadOptions options) {
    return overlay.newIteratorWithBase(db.newIterator(options), options);
  }

  @Override
  public void close() {
    overlay.close();
    latest.close();
  }
}
