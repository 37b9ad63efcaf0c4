/** The commands for mirrors. */
@NullMarked
package io.ebbfs.cli.mirror;

import org.jspecify.annotations.NullMarked;
