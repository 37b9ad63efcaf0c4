package io.ebbfs.namenode.editlog;

import io.ebbfs.common.EbbException;

/** One request's decision. It does a bounded amount of work, and has no effect but on the rows. */
@FunctionalInterface
public interface Operation<T> {
  T decide(Transaction tx) throws EbbException;
}
