/** The thread around the monitor's core, and its ties to the edit log and the namespace. */
@NullMarked
package io.ebbfs.namenode.monitor;

import org.jspecify.annotations.NullMarked;
