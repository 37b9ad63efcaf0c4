package io.ebbfs.namenode.replication;

import com.google.common.collect.ImmutableList;

/** The limits that a copy is under. A limit that changes is a new throttle. */
record Pacing(ImmutableList<Throttle> throttles) {
  static final Pacing NONE = new Pacing(ImmutableList.of());

  Pacing and(Throttle throttle) {
    return new Pacing(ImmutableList.<Throttle>builder().addAll(throttles).add(throttle).build());
  }

  boolean isLimited() {
    return !throttles.isEmpty();
  }

  boolean isOpen() {
    return !isLimited() || throttles.stream().allMatch(Throttle::isOpen);
  }

  /** 0 for no limit. */
  long bytesPerSecond() {
    return isLimited()
        ? throttles.stream().mapToLong(Throttle::bytesPerSecond).min().orElseThrow()
        : 0;
  }

  /** The rate for a copy that begins now; 0 for no limit. */
  long spareRate() {
    return isLimited() ? throttles.stream().mapToLong(Throttle::spareRate).min().orElseThrow() : 0;
  }
}
