/** Files and directories: the operations on them, as decisions about rows. */
@NullMarked
package io.ebbfs.namenode.namespace;

import org.jspecify.annotations.NullMarked;
