package io.ebbfs.common;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.google.common.primitives.Longs;

/** Names a block. Ids rise from 1 and are never used twice in a cluster. */
public record BlockId(long value) {
  private static final String PREFIX = "blk_";

  /** Reads {@code blk_17} or {@code 17}. */
  public static BlockId parse(String text) throws EbbException {
    Long value = Longs.tryParse(text.startsWith(PREFIX) ? text.substring(PREFIX.length()) : text);
    if (value == null || value <= 0) {
      throw new EbbException(INVALID_ARGUMENT, "'%s' is not a block id such as blk_17.", text);
    }
    return new BlockId(value);
  }

  @Override
  public String toString() {
    return PREFIX + value;
  }
}
