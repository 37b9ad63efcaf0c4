/** Tells operators why the blocks of a node or a file wait, and what would free them. */
@NullMarked
package io.ebbfs.namenode.explain;

import org.jspecify.annotations.NullMarked;
