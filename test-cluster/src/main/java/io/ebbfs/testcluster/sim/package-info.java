/**
 * A deterministic simulator: the real namenode logic against modelled datanodes, in virtual time.
 */
@NullMarked
package io.ebbfs.testcluster.sim;

import org.jspecify.annotations.NullMarked;
