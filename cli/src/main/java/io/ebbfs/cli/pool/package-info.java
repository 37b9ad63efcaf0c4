/** Commands that steer where replicas go: pools, and the policies of directories. */
@NullMarked
package io.ebbfs.cli.pool;

import org.jspecify.annotations.NullMarked;
