package io.ebbfs.datanode.store;

import static io.ebbfs.proto.ErrorCode.NO_SPACE;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Units;

/**
 * The space that a write or a copy asks for.
 *
 * @param isCopy a copy will use all that it asks for, while a client's write may end at any length
 * @param maxFill if above 0, the share of the disk that its replicas and incoming copies may fill
 */
record Claim(long bytes, boolean isCopy, double maxFill) {
  static Claim forWrite(long maxLength) {
    return new Claim(maxLength, false, 0);
  }

  static Claim forCopy(long length, double maxFill) {
    return new Claim(length, true, maxFill);
  }

  boolean allows(long filledBytes, long ofBytes) {
    return !limitsFill() || (double) filledBytes <= maxFill * (double) ofBytes;
  }

  boolean limitsFill() {
    return maxFill > 0;
  }

  EbbException refusal() {
    return new EbbException(
        NO_SPACE,
        "No disk of the datanode has room for %s%s; free some space or add a disk.",
        Units.size(bytes),
        limitsFill() ? " without being over " + Math.round(100 * maxFill) + "% full" : "");
  }
}
