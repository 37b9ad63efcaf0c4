package io.ebbfs.namenode.editlog;

import com.google.common.primitives.Bytes;
import java.util.Arrays;

/** A set of rows whose stored keys start with the byte {@code tag}. */
public record Table<K, V>(int tag, Codec<K> keys, Codec<V> values) {
  byte[] encodeKey(K key) {
    return Bytes.concat(firstKey(), keys.encoder().apply(key));
  }

  K decodeKey(byte[] stored) {
    return keys.decoder().apply(Arrays.copyOfRange(stored, 1, stored.length));
  }

  byte[] firstKey() {
    return new byte[] {(byte) tag};
  }

  byte[] endKey() {
    return new byte[] {(byte) (tag + 1)};
  }
}
