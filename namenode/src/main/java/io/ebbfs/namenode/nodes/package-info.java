/** What is known of each datanode and disk. Only the monitor changes it; anyone may read it. */
@NullMarked
package io.ebbfs.namenode.nodes;

import org.jspecify.annotations.NullMarked;
