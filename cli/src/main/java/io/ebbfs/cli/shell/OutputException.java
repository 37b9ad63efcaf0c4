package io.ebbfs.cli.shell;

import io.ebbfs.common.text.Causes;
import java.io.IOException;

/**
 * Standard output takes no more. It ends the whole command, so it is unchecked: a handler for the
 * failure of one file does not catch it and go on to the next.
 */
public final class OutputException extends RuntimeException {
  OutputException(IOException cause) {
    super("Cannot write to standard output: " + Causes.of(cause) + ".", cause);
  }

  /** Whether the reader has had enough, as {@code head} does, which needs no message. */
  public boolean isClosedPipe() {
    return Causes.of(this).equals("Broken pipe");
  }
}
