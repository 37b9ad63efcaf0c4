/** Operators' rules for buckets and mirrors, and handing the outbox to workers. */
@NullMarked
package io.ebbfs.namenode.mirroring;

import org.jspecify.annotations.NullMarked;
