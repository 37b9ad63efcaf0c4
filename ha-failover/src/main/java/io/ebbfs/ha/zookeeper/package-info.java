/** How a cluster reaches ZooKeeper and what it keeps there, and a server for local clusters. */
@NullMarked
package io.ebbfs.ha.zookeeper;

import org.jspecify.annotations.NullMarked;
