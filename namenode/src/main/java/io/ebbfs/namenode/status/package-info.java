/** What operators are told of the cluster, from rows and counters. */
@NullMarked
package io.ebbfs.namenode.status;

import org.jspecify.annotations.NullMarked;
