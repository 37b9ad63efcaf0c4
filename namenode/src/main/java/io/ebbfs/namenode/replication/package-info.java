/** The core of the ReplicationMonitor: events in, commands out, with no thread, clock or I/O. */
@NullMarked
package io.ebbfs.namenode.replication;

import org.jspecify.annotations.NullMarked;
