/** The durable rows, and the one thread that changes them. */
@NullMarked
package io.ebbfs.namenode.editlog;

import org.jspecify.annotations.NullMarked;
