package io.ebbfs.testcluster.bench.report;

import io.ebbfs.testcluster.bench.report.Target.Bound;

/**
 * How Ebb stands against a target.
 *
 * @param ratio Ebb's median, divided by the yardstick
 */
record Verdict(
    Figure figure, String yardstick, double ratio, Bound bound, double target, boolean met) {
  /** How many times better than the yardstick such a ratio is. */
  double advantage(double ofEbb) {
    return bound == Bound.AT_LEAST ? ofEbb : 1 / ofEbb;
  }
}
