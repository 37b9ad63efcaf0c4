package io.ebbfs.namenode.editlog;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Edit.RowChange;
import io.ebbfs.namenode.editlog.Schema.Counter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractWriteBatch;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteBatchWithIndex;
import org.rocksdb.WriteOptions;

/** The committed rows, overlaid with the changes of one batch of operations. */
public final class Transaction extends View implements AutoCloseable {
  /** {@code replaced} is what the overlay had under the key before. */
  private record Write(RowChange<?, ?> change, StoredKey key, Row row, @Nullable Row replaced) {}

  private final RocksDB db;
  private final RecentRows recent;
  private final long nowMillis;
  private final List<Write> writes = new ArrayList<>();
  private final Map<StoredKey, Row> overlay = new HashMap<>();
  private final Map<StoredKey, Row> fetched = new HashMap<>();

  /** The first writes in key order. Only scans need that, and few operations scan. */
  private @Nullable WriteBatchWithIndex sorted;

  private int sortedWrites;
  private long txid;
  private long bytes;

  Transaction(RocksDB db, RecentRows recent, long txid, long nowMillis) {
    this.db = db;
    this.recent = recent;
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

  @Override
  @SuppressWarnings("unchecked") // A key's first byte names its table.
  public <K, V> @Nullable V get(Table<K, V> table, K key) {
    StoredKey at = new StoredKey(table, key);
    Row row = overlay.get(at);
    if (row == null) {
      row = recent.latest(at);
    }
    if (row == null) {
      row = fetched.computeIfAbsent(at, unused -> fetch(table, at));
    }
    return (V) row.value();
  }

  private Row fetch(Table<?, ?> table, StoredKey key) {
    try {
      byte[] stored = db.get(key.bytes);
      return stored == null ? Row.ABSENT : new Row(table.values().decoder().apply(stored), stored);
    } catch (RocksDBException e) {
      throw diskFailure(e);
    }
  }

  /** Must not be called during a scan. */
  public <K, V> void put(Table<K, V> table, K key, V value) {
    Row row = new Row(value, table.values().encoder().apply(value));
    write(new RowChange<>(table, key, value), new StoredKey(table, key), row);
  }

  /** Must not be called during a scan. */
  public <K, V> void delete(Table<K, V> table, K key) {
    write(new RowChange<>(table, key, null), new StoredKey(table, key), Row.ABSENT);
  }

  private void write(RowChange<?, ?> change, StoredKey key, Row row) {
    writes.add(new Write(change, key, row, overlay.put(key, row)));
    bytes += key.bytes.length + row.size();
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
    int before = writes.size();
    try {
      return operation.decide(this);
    } catch (EbbException | RuntimeException e) {
      undoAllAfter(before);
      throw e;
    }
  }

  private void undoAllAfter(int kept) {
    while (writes.size() > kept) {
      Write last = writes.remove(writes.size() - 1);
      overlay.compute(last.key(), (key, undone) -> last.replaced());
    }
    if (sortedWrites > kept) {
      dropSorted();
    }
  }

  public boolean hasChanged(Table<?, ?> table) {
    return writes.stream().anyMatch(write -> write.change().table().tag() == table.tag());
  }

  /** About how many its changes take, with those that were undone. */
  public long bytes() {
    return bytes;
  }

  int size() {
    return writes.size();
  }

  Edit edit() {
    return new Edit(txid, writes.stream().<RowChange<?, ?>>map(Write::change).toList());
  }

  /** No other commit may have come since this began. A row that changed often is written once. */
  void commit(WriteOptions durability) throws RocksDBException {
    try (WriteBatch batch = new WriteBatch()) {
      for (Map.Entry<StoredKey, Row> row : overlay.entrySet()) {
        add(batch, row.getKey(), row.getValue());
      }
      db.write(durability, batch);
    }
    fetched.putAll(overlay);
    recent.committed(db.getLatestSequenceNumber(), fetched);
  }

  @Override
  RocksIterator iterator(ReadOptions options) throws RocksDBException {
    if (sorted == null) {
      sorted = new WriteBatchWithIndex(/* overwriteKey= */ true);
    }
    for (; sortedWrites < writes.size(); sortedWrites++) {
      add(sorted, writes.get(sortedWrites).key(), writes.get(sortedWrites).row());
    }
    return sorted.newIteratorWithBase(db.newIterator(options), options);
  }

  private static void add(AbstractWriteBatch batch, StoredKey key, Row row)
      throws RocksDBException {
    if (row.stored() == null) {
      batch.delete(key.bytes);
    } else {
      batch.put(key.bytes, row.stored());
    }
  }

  private void dropSorted() {
    if (sorted != null) {
      sorted.close();
    }
    sorted = null;
    sortedWrites = 0;
  }

  @Override
  public void close() {
    dropSorted();
  }
}
