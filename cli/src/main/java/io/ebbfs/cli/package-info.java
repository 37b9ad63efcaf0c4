/** The {@code ebb} command. */
@NullMarked
package io.ebbfs.cli;

import org.jspecify.annotations.NullMarked;
