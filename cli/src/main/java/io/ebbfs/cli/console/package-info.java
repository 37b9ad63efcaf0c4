/** The console: its files, and the command that signs in to it. */
@NullMarked
package io.ebbfs.cli.console;

import org.jspecify.annotations.NullMarked;
