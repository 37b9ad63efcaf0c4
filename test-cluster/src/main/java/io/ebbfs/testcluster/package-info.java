/** Whole clusters for tests and benchmarks. */
@NullMarked
package io.ebbfs.testcluster;

import org.jspecify.annotations.NullMarked;
