package io.ebbfs.testcluster.sim;

import static java.util.Objects.requireNonNull;

import io.ebbfs.common.EbbException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What comes of an operator's command. Nothing does if a namenode that is alone stops first. */
final class Reply<T> {
  private @Nullable T answer;
  private @Nullable EbbException refusal;
  private Consumer<T> next = unused -> {};

  void answer(T value) {
    if (!hasCome()) {
      answer = value;
      next.accept(value);
    }
  }

  void refuse(EbbException why) {
    if (!hasCome()) {
      refusal = why;
    }
  }

  void then(Consumer<T> action) {
    next = action;
  }

  boolean hasCome() {
    return answer != null || refusal != null;
  }

  T get() {
    if (refusal != null) {
      throw new IllegalStateException(refusal.getMessage(), refusal);
    }
    return requireNonNull(answer);
  }
}
