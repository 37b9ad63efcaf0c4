package io.ebbfs.namenode.namespace;

import io.ebbfs.common.EbbException;

/** Background work on the rows, done in bounded slices on the housekeeper's thread. */
interface Chore {
  /** Does one slice if any is due, and returns whether more is. After a failure it tries again. */
  boolean step() throws EbbException;
}
