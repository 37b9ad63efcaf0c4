package io.ebbfs.cli.dfs;

import io.ebbfs.client.EbbInputStream;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-tail",
    description = "Writes the last kilobyte of a file to standard output.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -tail /logs/app.log"})
final class TailCommand extends FileAction {
  private static final int TAIL_BYTES = 1024;

  @Parameters(arity = "1..*", paramLabel = "PATH", description = "Paths or patterns.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) {
    shell.forEach(
        paths,
        file -> {
          try (EbbInputStream in = file.open()) {
            in.seek(Math.max(0, in.length() - TAIL_BYTES));
            in.transferTo(shell.console().bytes());
          }
        });
  }
}
