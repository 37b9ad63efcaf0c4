package io.ebbfs.namenode.namespace;

import io.ebbfs.common.EbbException;

/** Background work on the rows, done in bounded slices on a thread of the housekeeper. */
interface Chore {
  /** Does one slice if any is due, and returns whether more is. After a failure it tries again. */
  boolean step() throws EbbException;
}
