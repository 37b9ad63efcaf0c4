/** A namenode as one of a pair: following the shared log, taking over, and stepping down. */
@NullMarked
package io.ebbfs.namenode.ha;

import org.jspecify.annotations.NullMarked;
