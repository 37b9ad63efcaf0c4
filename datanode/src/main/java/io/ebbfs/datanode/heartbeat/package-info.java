/** Sessions with the namenode: reports out, commands in. */
@NullMarked
package io.ebbfs.datanode.heartbeat;

import org.jspecify.annotations.NullMarked;
