/** What every subcommand works with: settings, the console and exit codes. */
@NullMarked
package io.ebbfs.cli.shell;

import org.jspecify.annotations.NullMarked;
