/** Replicas on disk: their formats, index, commit order and recovery. */
@NullMarked
package io.ebbfs.datanode.store;

import org.jspecify.annotations.NullMarked;
