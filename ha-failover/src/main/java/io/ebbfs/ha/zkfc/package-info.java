/** The failover controller beside each namenode of a pair. It elects; the shared log fences. */
@NullMarked
package io.ebbfs.ha.zkfc;

import org.jspecify.annotations.NullMarked;
