package io.ebbfs.namenode.namespace;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.View;
import java.util.Optional;

/** A read of any size, done in bounded slices that each see the rows afresh. */
public interface SlicedRead<T> {
  /** Does one slice, and returns what there is to send after it, if anything. */
  Optional<T> advance(View view) throws EbbException;

  boolean isDone();
}
