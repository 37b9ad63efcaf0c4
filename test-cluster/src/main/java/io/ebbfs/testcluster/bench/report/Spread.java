package io.ebbfs.testcluster.bench.report;

import com.google.common.math.Quantiles;
import java.util.Collections;
import java.util.List;

/** The median of some runs, and their range. */
record Spread(double median, double least, double most, int runs) {
  static Spread of(List<Double> values) {
    return new Spread(
        Quantiles.median().compute(values),
        Collections.min(values),
        Collections.max(values),
        values.size());
  }
}
