package io.ebbfs.datanode.transfer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.ebbfs.common.rpc.Frames;
import io.netty.channel.EventLoop;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One connection's paced copies, by the time of their next piece. It belongs to its thread. */
final class Timetable {
  /** A timer would be late by about as much as this is early. */
  private static final long NOT_WORTH_A_TIMER_NANOS = MILLISECONDS.toNanos(2);

  private final EventLoop loop;
  private final Runnable onDue;
  private final NavigableSet<OutgoingCopy> copies;
  private @Nullable Future<?> alarm;

  Timetable(EventLoop loop, Runnable onDue) {
    this.loop = loop;
    this.onDue = onDue;
    long origin = System.nanoTime();
    this.copies =
        new TreeSet<>(
            Comparator.<OutgoingCopy>comparingLong(copy -> copy.dueNanos() - origin)
                .thenComparingLong(copy -> copy.id));
  }

  /** No piece may be cut from the copy while it is here. */
  void add(OutgoingCopy copy) {
    copies.add(copy);
  }

  void remove(OutgoingCopy copy) {
    copies.remove(copy);
  }

  boolean isEmpty() {
    return copies.isEmpty();
  }

  boolean isFull() {
    return copies.size() == Frames.MAX_PACED_COPIES;
  }

  boolean hasDue() {
    return !copies.isEmpty() && nanosToWait() < NOT_WORTH_A_TIMER_NANOS;
  }

  OutgoingCopy takeFirst() {
    OutgoingCopy first = copies.first();
    copies.remove(first);
    return first;
  }

  /** Has {@code onDue} called when the first copy is due, in place of any earlier request. */
  void setAlarm() {
    if (alarm != null) {
      alarm.cancel(false);
    }
    alarm = copies.isEmpty() ? null : loop.schedule(onDue, nanosToWait(), NANOSECONDS);
  }

  private long nanosToWait() {
    return copies.first().dueNanos() - System.nanoTime();
  }
}
