package io.ebbfs.namenode.editlog;

import java.nio.ByteBuffer;

/** One version's hold on the first bytes of a content. The longest of a content comes first. */
public record PinKey(long content, long length, long number) {
  static final Codec<PinKey> CODEC =
      new Codec<>(
          key ->
              ByteBuffer.allocate(3 * Long.BYTES)
                  .putLong(key.content)
                  .putLong(Long.MAX_VALUE - key.length)
                  .putLong(key.number)
                  .array(),
          bytes -> {
            ByteBuffer stored = ByteBuffer.wrap(bytes);
            return new PinKey(
                stored.getLong(), Long.MAX_VALUE - stored.getLong(), stored.getLong());
          });

  public static PinKey before(long content) {
    return new PinKey(content, Long.MAX_VALUE, 0);
  }
}
