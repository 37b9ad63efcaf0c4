package io.ebbfs.cli.shell;

import com.google.common.base.Ascii;
import io.ebbfs.common.text.Units;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Reads the times and rates on a command line. A bad one is a {@link UsageException}. */
public final class Quantities {
  private Quantities() {}

  /** A bare number is in seconds. */
  public static Duration time(String option, String text) {
    try {
      return Units.parseTime(text.strip(), ChronoUnit.SECONDS);
    } catch (IllegalArgumentException e) {
      throw new UsageException("%s cannot be '%s': %s", option, text, e.getMessage());
    }
  }

  /** The value of {@code --timeout}. Without one, a wait has no end. */
  public static Duration timeout(@Nullable String text) {
    return text == null ? ChronoUnit.FOREVER.getDuration() : time("--timeout", text);
  }

  /** For an age, where a bare 30 that was meant as days must not pass for seconds. */
  public static Duration timeWithUnit(String option, String text) {
    Duration time = time(option, text);
    if (!time.isZero() && Character.isDigit(text.strip().charAt(text.strip().length() - 1))) {
      throw new UsageException("%s needs a unit, as in %sd", option, text.strip());
    }
    return time;
  }

  /** Bytes a second, or 0 for {@code off}. */
  public static long limit(String text, String command) {
    String rate = Ascii.toLowerCase(text.strip());
    if (rate.equals("off")) {
      return 0;
    }
    long bytesPerSecond;
    try {
      bytesPerSecond = Units.parseSize(rate.replaceFirst("/s$", ""));
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "The limit cannot be '%s': %s; it is bytes a second, or off", text, e.getMessage());
    }
    if (bytesPerSecond == 0) {
      throw new UsageException(
          "The limit cannot be 0: 'ebb %s pause' halts the work, and the limit 'off' lets it run at"
              + " full speed",
          command);
    }
    return bytesPerSecond;
  }
}
