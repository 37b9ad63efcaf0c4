package io.ebbfs.cli.shell;

import java.io.IOException;

/**
 * A picocli command that does something. A command that is not an action only groups others.
 *
 * <p>To fail, throw an {@code EbbException} (exit 1) or a {@link UsageException} (exit 2).
 */
public interface Action {
  ExitCode run(Context context) throws IOException, InterruptedException;
}
