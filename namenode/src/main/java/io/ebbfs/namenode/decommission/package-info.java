/** Granting drains, following them, and committing their proofs. */
@NullMarked
package io.ebbfs.namenode.decommission;

import org.jspecify.annotations.NullMarked;
