/** Commands that say whether nodes can be stopped or removed, and take them out. */
@NullMarked
package io.ebbfs.cli.node;

import org.jspecify.annotations.NullMarked;
