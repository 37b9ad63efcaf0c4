package io.ebbfs.testcluster.sim;

import static java.util.Objects.requireNonNull;

import io.ebbfs.common.EbbException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What comes of an operator's command. Nothing does if the namenode stops first. */
final class Reply<T> {
  private @Nullable T answer;
  private @Nullable EbbException refusal;
  private Runnable atEnd = () -> {};
  private Consumer<T> next = unused -> {};

  void answer(T value) {
    answer = value;
    atEnd.run();
    next.accept(value);
  }

  void refuse(EbbException why) {
    refusal = why;
    atEnd.run();
  }

  void then(Consumer<T> action) {
    next = action;
  }

  /** Whether it is an answer or a refusal. */
  void whenCome(Runnable action) {
    atEnd = action;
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
