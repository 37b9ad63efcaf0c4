package io.ebbfs.cli.shell;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the value of {@code --pools}, such as {@code a=70,b=30}, and keeps its order. */
public final class PoolNumbers {
  private static final Splitter ENTRIES = Splitter.on(CharMatcher.anyOf(",; ")).omitEmptyStrings();
  private static final Pattern COUNT = Pattern.compile("([^=%]+)=(\\d{1,9})");
  private static final Pattern WEIGHT = Pattern.compile("([^=%]+)(?:=(\\d{1,9})%?)?");
  private static final int USUAL_WEIGHT = 100;

  private PoolNumbers() {}

  public static Map<String, Integer> counts(String text) {
    return parse(text, COUNT, "old=3,new=3");
  }

  /** A bare name has the weight 100. */
  public static Map<String, Integer> weights(String text) {
    return parse(text, WEIGHT, "a=70,b=30");
  }

  private static Map<String, Integer> parse(String text, Pattern form, String example) {
    String tight =
        CharMatcher.whitespace()
            .collapseFrom(text, ' ')
            .replaceAll(" ?= ?", "=")
            .replace(" %", "%");
    Map<String, Integer> numbers = new LinkedHashMap<>();
    for (String entry : ENTRIES.split(tight)) {
      Matcher pool = form.matcher(entry);
      if (!pool.matches()) {
        throw new UsageException(
            "--pools cannot hold '%s': expected pools with whole numbers, such as %s",
            entry, example);
      }
      int number = pool.group(2) == null ? USUAL_WEIGHT : Integer.parseInt(pool.group(2));
      if (numbers.put(pool.group(1), number) != null) {
        throw new UsageException("--pools names the pool '%s' twice", pool.group(1));
      }
    }
    if (numbers.isEmpty()) {
      throw new UsageException("--pools names no pool; expected a list such as %s", example);
    }
    return numbers;
  }
}
