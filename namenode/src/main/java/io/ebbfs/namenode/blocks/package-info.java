/** Where each block's replicas are, and the one function that judges them. */
@NullMarked
package io.ebbfs.namenode.blocks;

import org.jspecify.annotations.NullMarked;
