package io.ebbfs.namenode.decommission;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.namenode.blocks.Holdings.Total;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaceTest {
  private static final long MIB = 1 << 20;

  private static Total blocks(long count, long each) {
    return new Total(count, count * each);
  }

  private static Allowance limit(long bytesPerSecond) {
    return new Allowance(bytesPerSecond, bytesPerSecond);
  }

  /** Blocks arrive {@code lump} at a time, after a lag in which none does. */
  @ParameterizedTest
  @CsvSource({
    "small blocks after a slow start, 100000, 16384, 50, 10, 2000, 0",
    "large blocks one by one, 40, 134217728, 1, 1300, 100, 0",
    "large blocks in lumps, 64, 134217728, 8, 9000, 100, 0",
    "small blocks under a limit, 20000, 16384, 8, 125, 300, 1048576",
    "large blocks under a limit with the first at once, 40, 134217728, 1, 128000, -127000, 1048576"
  })
  void fromAQuarterToThreeQuartersTheEtaIsWithinAFifth(
      String kind, long count, long each, long lump, long gapMillis, long lagMillis, long limit) {
    Allowance allowance = limit == 0 ? Allowance.UNLIMITED : limit(limit);
    long endMillis = lagMillis + count / lump * gapMillis;
    Pace pace = new Pace(0, blocks(count, each), allowance);
    long left = count;
    for (long now = 0; left > count / 4; now += 100) {
      left = count - Math.max(0, now - lagMillis) / gapMillis * lump;
      pace.observe(now, blocks(left, each), allowance);
      if (left <= count * 3 / 4) {
        assertThat((double) pace.secondsLeft().orElseThrow())
            .as("%s at %d ms", kind, now)
            .isCloseTo((endMillis - now) / 1000.0, Percentage.withPercentage(20));
      }
    }
  }

  @Test
  void aPauseAResumeAndANewLimitShowAtOnce() {
    Pace pace = new Pace(0, blocks(1100, MIB), Allowance.UNLIMITED);
    Total left = blocks(1000, MIB);
    pace.observe(2000, left, Allowance.UNLIMITED);
    assertThat(pace.secondsLeft()).isPresent();

    pace.observe(2000, left, Allowance.STOPPED);
    assertThat(pace.bytesPerSecond()).isZero();
    assertThat(pace.secondsLeft()).isEmpty();

    pace.observe(60_000, left, Allowance.UNLIMITED);
    assertThat(pace.secondsLeft()).hasValue(20);
    pace.observe(60_000, left, limit(10 * MIB));
    assertThat(pace.secondsLeft()).hasValue(100);
    pace.observe(60_000, left, limit(999 * MIB));
    assertThat(pace.bytesPerSecond()).as("what the hardware did").isEqualTo(50 * MIB);
  }

  @Test
  void aLimitIsNotTakenForTheRateOfADrainThatMovesNothing() {
    Pace pace = new Pace(0, blocks(100, MIB), limit(10 * MIB));

    pace.observe(10_000, blocks(100, MIB), limit(10 * MIB));

    assertThat(pace.bytesPerSecond()).isZero();
    assertThat(pace.secondsLeft()).isEmpty();
  }
}
