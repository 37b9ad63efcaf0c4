package io.ebbfs.namenode.editlog;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A row's key as RocksDB has it, fit to be the key of a map. */
final class StoredKey implements Comparable<StoredKey> {
  private static final HashFunction HASH = Hashing.farmHashFingerprint64();

  final byte[] bytes;
  private final int hash;

  <K> StoredKey(Table<K, ?> table, K key) {
    this.bytes = table.encodeKey(key);
    // With the usual hash, keys that end in near numbers would often collide.
    this.hash = HASH.hashBytes(bytes).asInt();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoredKey key && Arrays.equals(bytes, key.bytes);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** Keeps a hash map quick when users choose names that collide. */
  @Override
  public int compareTo(StoredKey other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }
}
