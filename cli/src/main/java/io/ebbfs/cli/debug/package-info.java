/** Commands for looking into a cluster, and for mending it by hand. */
@NullMarked
package io.ebbfs.cli.debug;

import org.jspecify.annotations.NullMarked;
