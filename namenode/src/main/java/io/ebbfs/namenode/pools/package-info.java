/** What operators ask of pools, policies and the balancer. The monitor does the placing. */
@NullMarked
package io.ebbfs.namenode.pools;

import org.jspecify.annotations.NullMarked;
