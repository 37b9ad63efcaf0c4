package io.ebbfs.cli.dfs;

import com.google.common.base.Splitter;
import io.ebbfs.cli.shell.UsageException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Permission bits as {@code ls} shows them and as {@code chmod} changes them. */
final class Modes {
  private static final int STICKY = 01000;
  private static final int EXECUTE = 0111;
  private static final Pattern OCTAL = Pattern.compile("0?[01]?[0-7]{3}");
  private static final Pattern CLAUSE = Pattern.compile("([ugoa]*)([-+=])([rwxXt]*)");

  /** What {@code chmod} does to one file or directory. */
  @FunctionalInterface
  interface Change {
    int apply(int mode, boolean directory);
  }

  private Modes() {}

  /** For example {@code rwxr-xr-x}. */
  static String letters(int mode) {
    char[] letters = "rwxrwxrwx".toCharArray();
    for (int i = 0; i < letters.length; i++) {
      if ((mode & (0400 >> i)) == 0) {
        letters[i] = '-';
      }
    }
    if ((mode & STICKY) != 0) {
      letters[8] = letters[8] == 'x' ? 't' : 'T';
    }
    return new String(letters);
  }

  /** Reads {@code 644} or {@code u+x,go-w}. */
  static Change parse(String text) {
    if (OCTAL.matcher(text).matches()) {
      return (mode, directory) -> Integer.parseInt(text, 8);
    }
    List<Matcher> clauses = Splitter.on(',').splitToStream(text).map(CLAUSE::matcher).toList();
    if (!clauses.stream().allMatch(Matcher::matches)) {
      throw new UsageException("'%s' is not a mode such as 644, 1777 or u+x,go-w", text);
    }
    return (mode, directory) -> {
      int changed = mode;
      for (Matcher clause : clauses) {
        changed = apply(clause, changed, directory);
      }
      return changed;
    };
  }

  private static int apply(Matcher clause, int mode, boolean directory) {
    int executeIfApt = directory || (mode & EXECUTE) != 0 ? EXECUTE : 0;
    String who = clause.group(1).isEmpty() ? "a" : clause.group(1);
    int scope = union(who, Map.of('u', 0700, 'g', 0070, 'o', STICKY | 0007, 'a', STICKY | 0777));
    int bits =
        scope
            & union(
                clause.group(3),
                Map.of('r', 0444, 'w', 0222, 'x', EXECUTE, 'X', executeIfApt, 't', STICKY));
    return switch (clause.group(2)) {
      case "+" -> mode | bits;
      case "-" -> mode & ~bits;
      default -> (mode & ~scope) | bits;
    };
  }

  private static int union(String letters, Map<Character, Integer> bits) {
    return letters
        .chars()
        .map(each -> bits.getOrDefault((char) each, 0))
        .reduce(0, (a, b) -> a | b);
  }
}
