package io.ebbfs.namenode.editlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;

/** A name in a directory. A directory's entries lie together, in the byte order of their names. */
public record EntryKey(long parent, String name) {
  static final Codec<EntryKey> CODEC =
      new Codec<>(
          key -> Bytes.concat(Longs.toByteArray(key.parent), key.name.getBytes(UTF_8)),
          bytes ->
              new EntryKey(
                  Longs.fromByteArray(bytes),
                  new String(bytes, Long.BYTES, bytes.length - Long.BYTES, UTF_8)));
}
