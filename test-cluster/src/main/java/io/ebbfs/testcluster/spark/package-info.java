/** The Spark side of {@code bin/try-hadoop}. */
@NullMarked
package io.ebbfs.testcluster.spark;

import org.jspecify.annotations.NullMarked;
