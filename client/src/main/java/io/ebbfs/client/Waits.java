package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import io.ebbfs.common.EbbException;
import java.time.Duration;

/** Waiting that an interrupt ends. The thread stays interrupted. */
final class Waits {
  private Waits() {}

  static void pause(Duration time) throws EbbException {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw interrupted().causedBy(e);
    }
  }

  /** Call this before blaming a server for a failed call. */
  static void checkNotInterrupted() throws EbbException {
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
  }

  static EbbException interrupted() {
    return new EbbException(IO_ERROR, "The thread was interrupted while it waited for Ebb.");
  }
}
