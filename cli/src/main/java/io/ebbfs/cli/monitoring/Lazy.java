package io.ebbfs.cli.monitoring;

import io.ebbfs.common.EbbException;
import java.util.ArrayList;
import java.util.List;

/** A value that is worked out only if a query wants it. */
@FunctionalInterface
interface Lazy<T> {
  T get() throws EbbException;

  /** Keeps the first answer, so that the attributes of one page agree. For one thread. */
  static <T> Lazy<T> once(Lazy<T> source) {
    List<T> kept = new ArrayList<>(1);
    return () -> {
      if (kept.isEmpty()) {
        kept.add(source.get());
      }
      return kept.get(0);
    };
  }
}
