package io.ebbfs.namenode.editlog;

import io.ebbfs.namenode.editlog.Schema.Counter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/** The rows at one moment. A failure of the disk is an {@link UncheckedIOException}. */
public abstract sealed class View permits Snapshot, Transaction {
  private static final int USUAL_ROW_BYTES = 256;

  abstract RocksIterator iterator(ReadOptions options) throws RocksDBException;

  public abstract <K, V> @Nullable V get(Table<K, V> table, K key);

  /** For a row that another row refers to, so that its absence is a bug. */
  public final <K, V> V require(Table<K, V> table, K key) {
    return Objects.requireNonNull(get(table, key), () -> "table " + table.tag() + " lacks " + key);
  }

  public final long get(Counter counter) {
    return Objects.requireNonNullElse(get(Schema.COUNTERS, counter), 0L);
  }

  /** Visits a table's rows in key order, for as long as {@code visitor} returns true. */
  public final <K, V> void scan(Table<K, V> table, BiPredicate<K, V> visitor) {
    scan(table, table.firstKey(), table.endKey(), visitor);
  }

  /** Visits the rows with {@code from <= key < to}, for as long as {@code visitor} returns true. */
  public final <K, V> void scan(Table<K, V> table, K from, K to, BiPredicate<K, V> visitor) {
    scan(table, table.encodeKey(from), table.encodeKey(to), visitor);
  }

  /** The first {@code limit} rows with {@code from <= key < to}. A null bound is the table's. */
  public final <K, V> List<Map.Entry<K, V>> page(
      Table<K, V> table, @Nullable K from, @Nullable K to, int limit) {
    List<Map.Entry<K, V>> rows = new ArrayList<>();
    scan(
        table,
        from == null ? table.firstKey() : table.encodeKey(from),
        to == null ? table.endKey() : table.encodeKey(to),
        (key, value) -> {
          rows.add(Map.entry(key, value));
          return rows.size() < limit;
        });
    return rows;
  }

  /** The last {@code limit} rows with {@code from <= key < to}, the very last one first. */
  public final <K, V> List<Map.Entry<K, V>> pageBackwards(
      Table<K, V> table, K from, K to, int limit) {
    List<Map.Entry<K, V>> page = new ArrayList<>();
    try (Slice start = new Slice(table.encodeKey(from));
        Slice end = new Slice(table.encodeKey(to));
        ReadOptions options =
            new ReadOptions().setIterateLowerBound(start).setIterateUpperBound(end);
        RocksIterator rows = iterator(options)) {
      for (rows.seekToLast(); rows.isValid() && page.size() < limit; rows.prev()) {
        page.add(
            Map.entry(table.decodeKey(rows.key()), table.values().decoder().apply(rows.value())));
      }
      rows.status();
      return page;
    } catch (RocksDBException e) {
      throw diskFailure(e);
    }
  }

  private <K, V> void scan(Table<K, V> table, byte[] from, byte[] to, BiPredicate<K, V> visitor) {
    // The bound keeps the iterator from wading through deleted rows past the range.
    try (Slice end = new Slice(to);
        ReadOptions options = new ReadOptions().setIterateUpperBound(end);
        RocksIterator rows = iterator(options)) {
      // An array that native code makes costs several times as much as a copy of this one.
      byte[] scratch = new byte[USUAL_ROW_BYTES];
      for (rows.seek(from); rows.isValid(); rows.next()) {
        int size = rows.key(scratch);
        K key = table.decodeKey(size <= scratch.length ? Arrays.copyOf(scratch, size) : rows.key());
        size = rows.value(scratch);
        byte[] value = size <= scratch.length ? Arrays.copyOf(scratch, size) : rows.value();
        if (!visitor.test(key, table.values().decoder().apply(value))) {
          return;
        }
      }
      rows.status();
    } catch (RocksDBException e) {
      throw diskFailure(e);
    }
  }

  static UncheckedIOException diskFailure(RocksDBException cause) {
    return new UncheckedIOException(new IOException(cause.getMessage()));
  }
}
