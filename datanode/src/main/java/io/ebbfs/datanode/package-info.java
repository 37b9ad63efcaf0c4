/** The datanode daemon, which stores replicas and serves them. */
@NullMarked
package io.ebbfs.datanode;

import org.jspecify.annotations.NullMarked;
