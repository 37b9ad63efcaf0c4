/** What the benchmarks measured, and how that compares with Ebb's targets. */
@NullMarked
package io.ebbfs.testcluster.bench.report;

import org.jspecify.annotations.NullMarked;
