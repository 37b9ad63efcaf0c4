/**
 * The benchmarks' client. It runs in a JVM of its own, and uses only the JDK and Hadoop's
 * FileSystem.
 */
@NullMarked
package io.ebbfs.testcluster.bench.driver;

import org.jspecify.annotations.NullMarked;
