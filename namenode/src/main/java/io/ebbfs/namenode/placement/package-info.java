/** Which disk gets a new replica. */
@NullMarked
package io.ebbfs.namenode.placement;

import org.jspecify.annotations.NullMarked;
