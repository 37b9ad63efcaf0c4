package io.ebbfs.testcluster.bench.report;

import org.jspecify.annotations.Nullable;

/**
 * One run's value of a figure.
 *
 * @param count the blocks, files or calls that the value rests on
 * @param usage null for a figure that has no phase of its own
 */
public record Sample(Figure figure, Side side, double value, long count, @Nullable Usage usage) {}
