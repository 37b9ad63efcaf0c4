package io.ebbfs.cli;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The one line that a person reads in place of a stack trace. */
final class Sentences {
  private Sentences() {}

  static String forMisuse(ParameterException misuse) {
    CommandSpec command = misuse.getCommandLine().getCommandSpec();
    String cause =
        misuse instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()
            ? Suggestions.forUnknown(unmatched.getUnmatched().get(0), command)
            : CharMatcher.is('.')
                .trimTrailingFrom(String.valueOf(misuse.getMessage()))
                // picocli stutters about a -D that has no '='.
                .replace("option option", "option")
                .replace("is not an int", "is not a whole number");
    return "%s; see '%s --help'.".formatted(cause, command.qualifiedName());
  }

  static String forFailure(Throwable failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof EbbException expected) {
        return expected.getMessage();
      }
    }
    Throwable root = Throwables.getRootCause(failure);
    if (root instanceof FileSystemException file) {
      return "Cannot use %s: %s.".formatted(file.getFile(), Causes.of(file));
    } else if (root instanceof InvalidPathException path) {
      return "'%s' is not a valid local path: %s.".formatted(path.getInput(), path.getReason());
    } else if (root instanceof InterruptedException) {
      return "The command was interrupted.";
    } else if (root instanceof IOException) {
      return "I/O error: %s.".formatted(Causes.of(root));
    } else if (root instanceof OutOfMemoryError) {
      return "Java ran out of memory (%s); give it more, as with EBB_OPTS=-Xmx4g."
          .formatted(Causes.of(root));
    }
    StackTraceElement[] frames = root.getStackTrace();
    return "Internal error (%s%s); please report it."
        .formatted(root, frames.length == 0 ? "" : ", in " + frames[0]);
  }
}
