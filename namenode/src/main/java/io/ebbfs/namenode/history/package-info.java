/** The rows of buckets: versions, their order, and what is owed to other sites. */
@NullMarked
package io.ebbfs.namenode.history;

import org.jspecify.annotations.NullMarked;
