package io.ebbfs.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Says what an unknown word may have been meant to be. It names only a likely slip of the keys: the
 * nearest to 'node list' is 'node remove', and someone would take the advice.
 */
final class Suggestions {
  /** What those who know HDFS type, and Ebb's command for it. */
  private static final Map<String, String> HDFS_WORDS =
      Map.of("copyfromlocal", "dfs -put", "copytolocal", "dfs -get", "decommission", "drain start");

  private Suggestions() {}

  static String forUnknown(String word, CommandSpec command) {
    Set<String> commands = command.subcommands().keySet();
    Set<String> options = command.optionsMap().keySet();
    if (!commands.isEmpty() && !word.startsWith("--")) {
      return "There is no command '%s'%s".formatted(word, commandHint(word, command));
    }
    if (word.startsWith("-")) {
      return "There is no option '%s'%s"
          .formatted(word, nearest(word, options).or(() -> nearest(word, commands)).orElse(""));
    }
    return "The argument '%s' is not expected".formatted(word);
  }

  private static String commandHint(String word, CommandSpec command) {
    String own = HDFS_WORDS.get(bare(word));
    if (own != null) {
      return " (try 'ebb %s')".formatted(own);
    }
    Set<String> commands = command.subcommands().keySet();
    if (command.parent() != null) {
      return nearest(word, commands)
          .orElse(" (there are %s)".formatted(String.join(", ", commands)));
    }
    List<CommandSpec> deeper =
        below(command)
            .flatMap(Suggestions::below)
            .filter(spec -> bare(spec.name()).equals(bare(word)))
            .toList();
    return deeper.isEmpty()
        ? nearest(word, commands).orElse("")
        : deeper.stream()
            .map(CommandSpec::qualifiedName)
            .collect(joining("' or '", " (try '", "')"));
  }

  private static Stream<CommandSpec> below(CommandSpec command) {
    return command.subcommands().values().stream().map(CommandLine::getCommandSpec);
  }

  private static Optional<String> nearest(String word, Collection<String> names) {
    String typed = bare(word);
    return names.stream()
        .filter(name -> isSlip(typed, bare(name)))
        .min(Comparator.comparingInt(name -> edits(typed, bare(name))))
        .map(" (the nearest is '%s')"::formatted);
  }

  /** One edit in three letters, letters out of order, or the beginning of the name. */
  private static boolean isSlip(String typed, String name) {
    return edits(typed, name) <= Math.max(typed.length(), name.length()) / 3
        || Arrays.equals(typed.chars().sorted().toArray(), name.chars().sorted().toArray())
        || (typed.length() >= 3 && name.startsWith(typed));
  }

  private static int edits(String typed, String name) {
    return LevenshteinDistance.getDefaultInstance().apply(typed, name);
  }

  private static String bare(String word) {
    return Ascii.toLowerCase(CharMatcher.is('-').trimLeadingFrom(word));
  }
}
