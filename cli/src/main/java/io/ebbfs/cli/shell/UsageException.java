package io.ebbfs.cli.shell;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** The arguments make no sense. The message is a sentence, to which a pointer to help is added. */
public final class UsageException extends RuntimeException {
  @FormatMethod
  public UsageException(String format, Object... arguments) {
    super(String.format(Locale.ROOT, format, arguments));
  }
}
