package io.ebbfs.testcluster.sim;

/** A check failed. */
final class Violation extends AssertionError {
  Violation(Check check, long nowNanos, String evidence) {
    super("%s at %.3f simulated seconds: %s".formatted(check, nowNanos / 1e9, evidence));
  }
}
