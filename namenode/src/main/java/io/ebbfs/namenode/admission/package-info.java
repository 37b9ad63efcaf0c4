/** Which nodes belong to the cluster: registration, and applying the hosts files. */
@NullMarked
package io.ebbfs.namenode.admission;

import org.jspecify.annotations.NullMarked;
