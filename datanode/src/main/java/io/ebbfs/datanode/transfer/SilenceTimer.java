package io.ebbfs.datanode.transfer;

import io.netty.channel.Channel;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Measures a peer's silence in ticks of the connection's own thread, so that time which this node
 * spent paused or waiting for a disk is not held against the peer.
 */
final class SilenceTimer {
  private static final long MAX_TICK_NANOS = TimeUnit.SECONDS.toNanos(1);

  final Duration timeout;
  private final long tickNanos;
  private long silentTicks;
  private @Nullable Future<?> ticks;

  SilenceTimer(Duration timeout) {
    this.timeout = timeout;
    this.tickNanos = Math.min(timeout.toNanos() / 4, MAX_TICK_NANOS);
  }

  /** Calls {@code onTick} regularly until the channel closes, or until {@link #stop}. */
  void start(Channel channel, Runnable onTick) {
    Runnable tick =
        () -> {
          silentTicks++;
          onTick.run();
        };
    ticks =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(tick, tickNanos, tickNanos, TimeUnit.NANOSECONDS);
    channel.closeFuture().addListener(closed -> stop());
  }

  void stop() {
    if (ticks != null) {
      ticks.cancel(false);
    }
  }

  void reset() {
    silentTicks = 0;
  }

  boolean wasJustReset() {
    return silentTicks <= 1;
  }

  boolean hasExpired() {
    return exceeds(timeout);
  }

  boolean exceeds(Duration time) {
    return silentTicks * tickNanos > time.toNanos();
  }
}
