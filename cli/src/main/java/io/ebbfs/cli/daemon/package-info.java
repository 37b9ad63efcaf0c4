/** Runs one daemon in the foreground. */
@NullMarked
package io.ebbfs.cli.daemon;

import org.jspecify.annotations.NullMarked;
