/**
 * Reads the include and exclude files, and matches their entries and drain targets to datanodes.
 */
@NullMarked
package io.ebbfs.namenode.hosts;

import org.jspecify.annotations.NullMarked;
