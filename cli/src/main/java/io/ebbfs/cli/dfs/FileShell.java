package io.ebbfs.cli.dfs;

import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.client.EbbClient;
import java.io.IOException;
import java.util.List;

/** What one run of a {@code dfs} command works with. */
record FileShell(Context context, EbbClient client, Arguments arguments, Failures failures) {
  /** The work on one file or directory. */
  @FunctionalInterface
  interface Task {
    void run(EbbPlace place) throws IOException;
  }

  Console console() {
    return context.console();
  }

  /** Runs {@code task} on all that the patterns match. One failure does not stop the others. */
  void forEach(List<String> patterns, Task task) {
    forEach(patterns, arguments::matchInEbb, task);
  }

  /** As {@link #forEach}, for a task that only reads the bytes. */
  void readEach(List<String> patterns, Task task) {
    forEach(patterns, arguments::matchToRead, task);
  }

  private void forEach(List<String> patterns, CopyAction.Sources sources, Task task) {
    for (String pattern : patterns) {
      failures.attempt(
          () -> {
            for (Place match : sources.match(pattern)) {
              failures.attempt(() -> task.run((EbbPlace) match));
            }
          });
    }
  }

  /** Runs {@code task} on each entry of a directory. */
  void forChildren(EbbPlace directory, Task task) throws IOException {
    directory.list(
        child -> {
          failures.checkNotStopped();
          failures.attempt(() -> task.run((EbbPlace) child));
        });
  }

  /** Runs {@code task} on {@code root} and then on all below it, depth first. */
  void forTree(EbbPlace root, Task task) throws IOException {
    task.run(root);
    if (root.status().getDirectory()) {
      forChildren(root, child -> forTree(child, task));
    }
  }
}
