package io.ebbfs.datanode.store;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets a thread that hands over many items wake each consumer once, after the last item. A consumer
 * woken by the first would pay a sync or a message for each; this batches with no timer.
 */
public final class Wakeups {
  // One for each store, of which a process has one or a few.
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<@Nullable Set<Runnable>> held = new ThreadLocal<>();

  Wakeups() {}

  /** Runs {@code wakeup} now, or once at the end of this thread's {@link #batch}. */
  public void request(Runnable wakeup) {
    Set<Runnable> later = held.get();
    if (later == null) {
      wakeup.run();
    } else {
      later.add(wakeup);
    }
  }

  /** The work must not wait for what it hands over. */
  public void batch(Runnable work) {
    Set<Runnable> outer = held.get();
    Set<Runnable> later = new LinkedHashSet<>();
    held.set(later);
    try {
      work.run();
    } finally {
      held.set(outer);
      later.forEach(this::request);
    }
  }
}
