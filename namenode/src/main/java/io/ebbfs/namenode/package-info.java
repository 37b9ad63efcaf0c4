/** The namenode: its parts, wired together. */
@NullMarked
package io.ebbfs.namenode;

import org.jspecify.annotations.NullMarked;
