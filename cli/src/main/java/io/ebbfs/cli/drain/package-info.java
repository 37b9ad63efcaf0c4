/** Commands that forecast, start, steer and follow drains. */
@NullMarked
package io.ebbfs.cli.drain;

import org.jspecify.annotations.NullMarked;
