package io.ebbfs.namenode.ha;

import io.ebbfs.common.EbbException;

/** The work beside the monitor's that only an active namenode does. */
public interface Duties {
  /** The writer can write, and no client is served yet. */
  void begin() throws EbbException;

  /** May come without a {@link #begin}. The writer may still be able to write. */
  void end();
}
