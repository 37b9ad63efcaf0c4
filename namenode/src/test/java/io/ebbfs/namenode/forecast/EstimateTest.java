package io.ebbfs.namenode.forecast;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.replication.Prospect;
import io.ebbfs.proto.PastDrain;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EstimateTest {
  private static final long MIB = 1 << 20;
  private static final Total WORK = new Total(2000, 1000 * MIB);

  @Test
  void withNoHistoryTheBusiestDiskDecides() {
    assertThat(after().seconds()).isEqualTo(10 + 2);
  }

  @Test
  void theSlowerOfBytesAndBlocksDecides() {
    assertThat(after(past(1, 1000, 100).build()).seconds()).isEqualTo(100);
    assertThat(after(past(1, 100, 1000).build()).seconds()).isEqualTo(200);
  }

  @Test
  void nodesThatLeftTogetherAreOneMeasurement() {
    assertThat(after(past(1, 1000, 100).build(), past(1, 1000, 100).build()).seconds())
        .isEqualTo(50);
    assertThat(after(past(2, 1000, 100).build(), past(1, 1000, 100).build()).seconds())
        .isEqualTo(100);
  }

  @Test
  void drainsThatWereHeldBackCancelledOrTinyMeasureNothing() {
    Estimate estimate =
        after(
            past(3, 1000, 100).setHeldBack(true).build(),
            past(2, 1000, 100).setEnding(PastDrain.Ending.CANCELLED).build(),
            past(1, 3, 1).build());

    assertThat(estimate).isEqualTo(after());
  }

  @Test
  void repairIsUnderNoLimit() {
    assertThat(Estimate.of(prospect(0, Total.NONE), 1, 1, List.of())).isEqualTo(after());
  }

  @Test
  void theClustersLimitIsSharedWithOtherDrains() {
    Prospect shared = prospect(WORK.bytes(), new Total(1, 500 * MIB));

    assertThat(Estimate.of(shared, 0, MIB, List.of()).seconds()).isEqualTo(1500);
  }

  private static Estimate after(PastDrain... history) {
    return Estimate.of(prospect(WORK.bytes(), Total.NONE), 0, 0, List.of(history));
  }

  private static Prospect prospect(long limitedBytes, Total others) {
    List<Total> loads = List.of(new Total(1000, 500 * MIB), WORK, new Total(1000, 500 * MIB));
    return new Prospect(
        WORK, limitedBytes, loads, others, 0, List.of(), 0, 0, List.of(), List.of(), Map.of());
  }

  /** It took ten seconds. */
  private static PastDrain.Builder past(long startedMillis, long blocks, long mebibytes) {
    return PastDrain.newBuilder()
        .setStartedMillis(startedMillis)
        .setEndedMillis(startedMillis + 10_000)
        .setBlocksMoved(blocks)
        .setBytesMoved(mebibytes * MIB);
  }
}
