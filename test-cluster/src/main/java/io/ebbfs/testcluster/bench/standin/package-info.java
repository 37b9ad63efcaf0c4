/**
 * Datanodes that speak to a real namenode and store nothing, so that it can be given millions of
 * blocks.
 */
@NullMarked
package io.ebbfs.testcluster.bench.standin;

import org.jspecify.annotations.NullMarked;
