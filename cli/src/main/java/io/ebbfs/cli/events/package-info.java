/** The command that lists admin actions. */
@NullMarked
package io.ebbfs.cli.events;

import org.jspecify.annotations.NullMarked;
