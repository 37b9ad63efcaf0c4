/** Clusters of real processes on this machine. */
@NullMarked
package io.ebbfs.cli.cluster;

import org.jspecify.annotations.NullMarked;
