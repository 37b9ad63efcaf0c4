package io.ebbfs.common.text;

import com.google.common.base.CharMatcher;
import java.util.HexFormat;

/** Keeps users' text from acting on a terminal or forging a line in a log. */
public final class Printable {
  /** Control codes, line and paragraph separators, and overrides of the writing direction. */
  private static final CharMatcher ACTIVE =
      CharMatcher.javaIsoControl()
          .or(CharMatcher.inRange((char) 0x2028, (char) 0x202e))
          .or(CharMatcher.inRange((char) 0x2066, (char) 0x2069));

  private Printable() {}

  /** Returns {@code text} with each such character written as its Unicode escape. */
  public static String of(String text) {
    if (ACTIVE.matchesNoneOf(text)) {
      return text;
    }
    StringBuilder plain = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      plain.append(ACTIVE.matches(next) ? "\\u" + HexFormat.of().toHexDigits(next) : next);
    }
    return plain.toString();
  }
}
