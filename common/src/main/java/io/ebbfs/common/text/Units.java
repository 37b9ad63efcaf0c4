package io.ebbfs.common.text;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes and times as people write them. A parser's exception says what it expected. */
public final class Units {
  private static final String NUMBER = "(\\d{1,20}(?:\\.\\d{1,9})?) ?";
  private static final Pattern SIZE = Pattern.compile(NUMBER + "(?:([kmgtp])(?:i?b)?|b?)");
  private static final Pattern TIME = Pattern.compile(NUMBER + "(ms|s|m|h|d)?");
  private static final String PREFIXES = "KMGTPE";
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private Units() {}

  /** Reads a binary size: {@code 128m}, {@code 128M} and {@code 128 MiB} are the same. */
  public static long parseSize(String text) {
    Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
    // A point in a bare number is a forgotten unit or a thousands mark, never part of a byte.
    if (!size.matches() || (size.group(2) == null && size.group(1).contains("."))) {
      throw new IllegalArgumentException("expected a size such as 4096, 64k or 128m");
    }
    String prefix = size.group(2);
    int power = prefix == null ? 0 : PREFIXES.indexOf(prefix.toUpperCase(Locale.ROOT)) + 1;
    return scale(size.group(1), 1L << (10 * power), Long.MAX_VALUE);
  }

  /** Reads a time such as {@code 500ms} or {@code 10m}; a bare number is in {@code bareUnit}. */
  public static Duration parseTime(String text, ChronoUnit bareUnit) {
    Matcher time = TIME.matcher(text.toLowerCase(Locale.ROOT));
    if (!time.matches()) {
      throw new IllegalArgumentException("expected a time such as 500ms, 30s, 10m, 2h or 7d");
    }
    ChronoUnit unit =
        time.group(2) == null
            ? bareUnit
            : switch (time.group(2)) {
              case "ms" -> ChronoUnit.MILLIS;
              case "s" -> ChronoUnit.SECONDS;
              case "m" -> ChronoUnit.MINUTES;
              case "h" -> ChronoUnit.HOURS;
              default -> ChronoUnit.DAYS;
            };
    return Duration.ofNanos(scale(time.group(1), unit.getDuration().toNanos(), LONGEST.toNanos()));
  }

  private static long scale(String number, long unit, long most) {
    BigDecimal scaled = new BigDecimal(number).multiply(BigDecimal.valueOf(unit));
    if (scaled.compareTo(BigDecimal.valueOf(most)) > 0) {
      throw new IllegalArgumentException("it is too large");
    }
    return scaled.longValue();
  }

  /** For example {@code 512 B} or {@code 1.5 GiB}. */
  public static String size(long bytes) {
    if (bytes < 1024) {
      return bytes + " B";
    }
    int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
    double scaled = (double) bytes / (1L << (10 * power));
    if (Math.round(scaled * 10) == 10 * 1024) {
      scaled = 1;
      power++;
    }
    return String.format(Locale.ROOT, "%.1f %ciB", scaled, PREFIXES.charAt(power - 1));
  }

  /** For example {@code 250 ms}, {@code 4.2 s}, {@code 3 min 5 s} or {@code 2 h 10 min}. */
  public static String time(Duration time) {
    if (time.toSeconds() == 0) {
      return time.toMillis() + " ms";
    }
    if (time.toMinutes() == 0) {
      return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
    }
    return time.toHours() == 0
        ? time.toMinutes() + " min " + time.toSecondsPart() + " s"
        : time.toHours() + " h " + time.toMinutesPart() + " min";
  }

  /** For example {@code 1 block} or {@code 6,000 blocks}. */
  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }
}
