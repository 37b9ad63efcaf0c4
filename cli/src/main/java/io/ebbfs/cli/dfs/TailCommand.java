package io.ebbfs.cli.dfs;

import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.EbbInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "-tail",
    description = "Writes the last kilobyte of a file to standard output.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -tail /logs/app.log", "  ebb dfs -tail -f /logs/app.log"})
final class TailCommand extends FileAction {
  private static final int TAIL_BYTES = 1024;

  @Option(
      names = "-f",
      description =
          "Goes on with what is added, until Ctrl-C. It follows the name, also to a new file.")
  private boolean follow;

  @Option(
      names = "-s",
      paramLabel = "MILLIS",
      description = "With -f, the pause between looks (default: ${DEFAULT-VALUE}).")
  private int pauseMillis = 250;

  @Parameters(arity = "1..*", paramLabel = "PATH", description = "Paths or patterns.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException, InterruptedException {
    if (follow) {
      follow(shell);
      return;
    }
    shell.readEach(
        paths,
        file -> {
          try (EbbInputStream in = file.open()) {
            in.seek(startOfTail(in));
            in.transferTo(shell.console().bytes());
          }
        });
  }

  private void follow(FileShell shell) throws IOException, InterruptedException {
    if (pauseMillis < 1) {
      throw new UsageException("-s takes a number of milliseconds above 0");
    }
    List<EbbPlace> files = shell.arguments().matchInEbb(paths.get(0));
    if (paths.size() > 1 || files.size() > 1) {
      throw new UsageException("-f follows one file");
    }
    Follower follower;
    try (EbbInputStream in = files.get(0).open()) {
      follower = new Follower(shell, files.get(0), in.status(), startOfTail(in));
    }
    while (shell.failures().count() == 0) {
      shell.failures().attempt(follower::catchUp);
      Thread.sleep(pauseMillis);
    }
  }

  private static long startOfTail(EbbInputStream in) {
    return Math.max(0, in.length() - TAIL_BYTES);
  }
}
