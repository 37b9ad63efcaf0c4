package io.ebbfs.testcluster.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;

/** A small edition of bin/simulate --growth. */
class RackRetirementTest {
  @Test
  void aLargerClusterJudgesEachBlockNoMoreOften() {
    RackRetirement small = RackRetirement.in(200, 1000, 1);
    RackRetirement large = RackRetirement.in(600, 1000, 1);

    assertThat(large.copies()).isGreaterThanOrEqualTo(1000);
    assertThat(large.judgementsPerCopy())
        .isCloseTo(small.judgementsPerCopy(), withinPercentage(15));
  }
}
