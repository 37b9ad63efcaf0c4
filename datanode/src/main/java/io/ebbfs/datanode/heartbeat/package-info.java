/** Sessions with the namenodes: reports out, commands in. */
@NullMarked
package io.ebbfs.datanode.heartbeat;

import org.jspecify.annotations.NullMarked;
