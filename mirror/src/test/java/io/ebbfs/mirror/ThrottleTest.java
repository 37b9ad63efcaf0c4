package io.ebbfs.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThrottleTest {
  private final AtomicLong nanos = new AtomicLong();
  private final Throttle throttle = new Throttle(nanos::get);

  /** What a sender that always has more gets in so many seconds. */
  private long grantedIn(int seconds) {
    long bytes = 0;
    for (int millis = 0; millis < 1000 * seconds; millis++) {
      nanos.addAndGet(1_000_000);
      for (int piece; (piece = throttle.tryAcquire(Long.MAX_VALUE, false)) > 0; ) {
        bytes += piece;
      }
    }
    return bytes;
  }

  @ParameterizedTest
  @ValueSource(longs = {10, 100_000, 2_000_000_000})
  void keepsToItsRateWithNoCreditForIdleHours(long rate) {
    throttle.setRate(rate);
    nanos.addAndGet(Duration.ofHours(3).toNanos());
    assertThat(grantedIn(20)).isCloseTo(20 * rate, withinPercentage(1));
  }

  @Test
  void aNewRateHoldsAtOnce() {
    throttle.setRate(1000);
    grantedIn(1);
    throttle.setRate(1_000_000);
    assertThat(grantedIn(10)).isCloseTo(10_000_000, withinPercentage(1));
    throttle.setRate(0);
    assertThat(throttle.tryAcquire(5, true)).isEqualTo(5);
  }

  @Test
  void aPassGivesWayToAChangeThatWaits() throws Exception {
    throttle.setRate(1);
    assertThat(throttle.tryAcquire(1, true)).isOne();
    FutureTask<Integer> change = new FutureTask<>(() -> throttle.acquire(1, false));
    Thread sender = new Thread(change);
    sender.start();
    await()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> sender.getState() == Thread.State.TIMED_WAITING);

    synchronized (throttle) {
      nanos.addAndGet(Duration.ofSeconds(1).toNanos());
      assertThat(throttle.tryAcquire(1, true)).isZero();
    }
    throttle.setRate(2);
    assertThat(change.get()).isOne();
  }
}
