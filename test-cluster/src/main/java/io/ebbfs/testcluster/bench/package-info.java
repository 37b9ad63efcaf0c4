/** Benchmarks of Ebb beside real HDFS, both as real processes on this machine. */
@NullMarked
package io.ebbfs.testcluster.bench;

import org.jspecify.annotations.NullMarked;
