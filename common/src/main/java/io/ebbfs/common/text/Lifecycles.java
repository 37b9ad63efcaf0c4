package io.ebbfs.common.text;

import io.ebbfs.proto.Lifecycle;
import java.time.Duration;

/** Words for a bucket's lifecycle. */
public final class Lifecycles {
  private Lifecycles() {}

  /** A clause. The default instance stands for none. */
  public static String describe(Lifecycle lifecycle) {
    if (lifecycle.getExpireNoncurrentMillis() == 0) {
      return "no version expires";
    }
    Duration time = Duration.ofMillis(lifecycle.getExpireNoncurrentMillis());
    return "noncurrent versions expire after "
        + (time.toDays() > 0 && time.equals(Duration.ofDays(time.toDays()))
            ? Units.count(time.toDays(), "day")
            : Units.time(time))
        + (lifecycle.getKeep() == 0 ? "" : ", but for the newest " + lifecycle.getKeep());
  }
}
