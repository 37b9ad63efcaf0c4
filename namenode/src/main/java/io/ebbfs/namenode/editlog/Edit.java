package io.ebbfs.namenode.editlog;

import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Row changes that were committed together, in the order in which they were made. */
public record Edit(long txid, List<RowChange<?, ?>> changes) {
  /** A null value deletes the row. */
  public record RowChange<K, V>(Table<K, V> table, K key, @Nullable V value) {
    @SuppressWarnings("unchecked") // The same table has the same types.
    public <A, B> void ifIn(Table<A, B> wanted, BiConsumer<A, @Nullable B> action) {
      if (table.tag() == wanted.tag()) {
        action.accept((A) key, (B) value);
      }
    }

    /** As {@link #ifIn}, but not for a delete. */
    public <A, B> void ifPutIn(Table<A, B> wanted, BiConsumer<A, B> action) {
      ifIn(wanted, (put, row) -> Optional.ofNullable(row).ifPresent(it -> action.accept(put, it)));
    }
  }
}
