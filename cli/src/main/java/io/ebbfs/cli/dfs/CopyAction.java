package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.google.common.base.CharMatcher;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Option;

/** What {@code -put}, {@code -get} and {@code -cp} share. */
abstract class CopyAction extends FileAction {
  private static final int MAX_THREADS = 256;

  /** Expands one source argument. */
  @FunctionalInterface
  interface Sources {
    List<? extends Place> match(String argument) throws IOException;
  }

  /** Starts the copies. */
  @FunctionalInterface
  interface Plan {
    void startOn(TreeCopy copy) throws IOException;
  }

  @Option(names = "-f", description = "Replaces files that exist.")
  private boolean overwrite;

  @Option(
      names = "-t",
      paramLabel = "THREADS",
      description = "How many files to copy at a time (default: ${DEFAULT-VALUE}).")
  private int threads = TreeCopy.DEFAULT_THREADS;

  /** All but the last of {@code paths}, unless that is the only one. */
  static List<String> sourcesOf(List<String> paths) {
    return paths.subList(0, Math.max(1, paths.size() - 1));
  }

  static String targetOf(List<String> paths, String otherwise) {
    return paths.size() == 1 ? otherwise : paths.get(paths.size() - 1);
  }

  void copy(FileShell shell, List<String> patterns, Sources sources, Place target, String given)
      throws IOException {
    List<Place> matches = new ArrayList<>();
    for (String pattern : patterns) {
      shell.failures().attempt(() -> matches.addAll(sources.match(pattern)));
    }
    execute(
        shell,
        copy -> {
          if (!matches.isEmpty()) {
            boolean several = patterns.size() > 1 || matches.size() > 1;
            startAll(copy, matches, Destination.of(target, given, several), shell.failures());
          }
        });
  }

  void execute(FileShell shell, Plan plan) throws IOException {
    if (threads < 1 || threads > MAX_THREADS) {
      throw new UsageException("-t takes a number from 1 to %d", MAX_THREADS);
    }
    TreeCopy.Totals totals;
    try (TreeCopy copy = new TreeCopy(shell.console(), shell.failures(), threads, overwrite)) {
      shell.failures().attempt(() -> plan.startOn(copy));
      totals = copy.await();
    }
    printTotals(shell, totals);
  }

  static void printTotals(FileShell shell, TreeCopy.Totals totals) throws IOException {
    if (shell.context().json()) {
      shell
          .console()
          .printJson(
              json -> {
                json.writeNumberField("files", totals.files());
                json.writeNumberField("directories", totals.directories());
                json.writeNumberField("bytes", totals.bytes());
                json.writeNumberField("failures", shell.failures().count());
              });
    }
  }

  private static void startAll(
      TreeCopy copy, List<Place> sources, Destination destination, Failures failures) {
    Set<String> names = new HashSet<>();
    for (Place source : sources) {
      // Sources whose targets may collide go in the order given, so that the outcome is no race.
      boolean contentsOnly = source.name().isEmpty();
      if (!names.add(source.name()) || contentsOnly || names.contains("")) {
        copy.await();
      }
      failures.attempt(
          () -> {
            Place target = destination.targetFor(source);
            checkApart(source, target);
            copy.start(source, target);
          });
    }
  }

  private static void checkApart(Place source, Place target) throws EbbException {
    if (source instanceof EbbPlace from && target instanceof EbbPlace to) {
      if (from.path().equals(to.path())) {
        throw new EbbException(REFUSED, "Cannot copy %s onto itself.", from);
      } else if (to.path().startsWith(from.path())) {
        throw new EbbException(REFUSED, "Cannot copy %s into itself, as %s.", from, to);
      } else if (from.path().startsWith(to.path())) {
        throw new EbbException(REFUSED, "Cannot copy %s over %s, which holds it.", from, to);
      }
    }
  }

  boolean overwrites() {
    return overwrite;
  }

  static EbbException suggestingOverwrite(EbbException exists) {
    String cause = CharMatcher.is('.').trimTrailingFrom(exists.getMessage());
    return new EbbException(exists.code(), "%s; use -f to replace it.", cause).causedBy(exists);
  }
}
