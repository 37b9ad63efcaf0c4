package io.ebbfs.testcluster.sim;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Virtual time in nanoseconds, the one queue of what happens next, and the one source of chance.
 */
final class Events {
  static final long MICROSECOND = 1_000;
  static final long MILLISECOND = 1_000_000;
  static final long SECOND = 1_000_000_000;

  private static final long LONGEST_HICCUP = 1500 * MILLISECOND;

  private record Event(long time, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  private final Queue<Event> queue = new PriorityQueue<>();
  private final SplittableRandom random;
  private final @Nullable Consumer<String> trace;
  private long now;
  private long scheduled;
  private double unrest;
  private @Nullable Violation violation;
  private boolean violationThrown;

  Events(long seed, @Nullable Consumer<String> trace) {
    this.random = new SplittableRandom(seed);
    this.trace = trace;
  }

  long now() {
    return now;
  }

  long count() {
    return scheduled - queue.size();
  }

  SplittableRandom random() {
    return random;
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** The share of steps that are late, and of messages that are lost or repeated. */
  void setUnrest(double unrest) {
    this.unrest = unrest;
  }

  boolean mishap() {
    return unrest > 0 && chance(unrest);
  }

  /** How long a step takes this time. */
  long about(long typical) {
    return mishap() ? random.nextLong(LONGEST_HICCUP) : typical / 2 + random.nextLong(typical);
  }

  /** How long a message takes this time. */
  long latency() {
    return about(200 * MICROSECOND);
  }

  void after(long delay, Runnable action) {
    queue.add(new Event(now + delay, scheduled++, action));
  }

  void runFor(long span) {
    long end = now + span;
    while (violation == null && !queue.isEmpty() && queue.element().time() <= end) {
      Event next = queue.remove();
      now = next.time();
      try {
        next.action().run();
      } catch (RuntimeException e) {
        crashed(e);
      }
    }
    if (violation != null) {
      violationThrown = true;
      throw violation;
    }
    now = end;
  }

  /** Throws what a check has found since time last ran. */
  void finish() {
    if (violation != null && !violationThrown) {
      throw violation;
    }
  }

  /** Ends the run after this event. It does not throw, as a future could swallow that. */
  @FormatMethod
  void require(boolean holds, Check check, String format, @Nullable Object... details) {
    if (!holds && violation == null) {
      violation = new Violation(check, now, format.formatted(details));
    }
  }

  void crashed(Throwable cause) {
    if (violation == null) {
      violation = new Violation(Check.NO_CRASH, now, cause.toString());
      violation.initCause(cause);
    }
  }

  /** Adds a line to the trace, if one is kept. */
  void log(Object who, String what, Object... details) {
    if (trace != null) {
      Stream<String> words = Arrays.stream(details).map(Events::describe);
      String line = "%11.6f %s %s %s".formatted(now / 1e9, who, what, words.collect(joining(" ")));
      trace.accept(line.stripTrailing());
    }
  }

  private static String describe(Object detail) {
    return detail instanceof Message message
        ? TextFormat.printer().emittingSingleLine(true).printToString(message)
        : detail.toString();
  }
}
