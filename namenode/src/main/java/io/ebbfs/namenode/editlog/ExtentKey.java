package io.ebbfs.namenode.editlog;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;

/** Names an extent by its end, so that the first key above an offset is the one that holds it. */
public record ExtentKey(long content, long end) {
  static final Codec<ExtentKey> CODEC =
      new Codec<>(
          key -> Bytes.concat(Longs.toByteArray(key.content), Longs.toByteArray(key.end)),
          bytes ->
              new ExtentKey(
                  Longs.fromByteArray(bytes), ByteBuffer.wrap(bytes).getLong(Long.BYTES)));
}
