/** Copies of closed replicas between datanodes. */
@NullMarked
package io.ebbfs.datanode.transfer;

import org.jspecify.annotations.NullMarked;
