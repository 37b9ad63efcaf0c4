package io.ebbfs.namenode.decommission;

import com.google.common.base.CharMatcher;
import io.ebbfs.namenode.namespace.Policies;

/** The command that makes a strict policy weighted, ready to paste into a shell. */
public final class RelaxCommand {
  private static final CharMatcher PLAIN =
      CharMatcher.inRange('a', 'z')
          .or(CharMatcher.inRange('A', 'Z'))
          .or(CharMatcher.inRange('0', '9'))
          .or(CharMatcher.anyOf("/_.,=-"));

  private RelaxCommand() {}

  public static String of(Policies.Placed strict) {
    String pools = Policies.poolsOf(strict.policy());
    return "ebb policy set %s --pools %s".formatted(quoted(strict.path()), quoted(pools));
  }

  private static String quoted(String word) {
    return PLAIN.matchesAllOf(word) ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
