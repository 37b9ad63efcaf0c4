package io.ebbfs.cli.shell;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The arguments make no sense. The message is a sentence, to which a pointer to help is added. */
public final class UsageException extends RuntimeException {
  @FormatMethod
  public UsageException(String format, @Nullable Object... arguments) {
    super(String.format(Locale.ROOT, format, arguments));
  }
}
