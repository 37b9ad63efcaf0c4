package io.ebbfs.cli.dfs;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-cat",
    description = "Writes files to standard output.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -cat /notes.txt", "  ebb dfs -cat '/logs/part-*' | wc -l"})
final class CatCommand extends FileAction {
  @Parameters(arity = "1..*", paramLabel = "PATH", description = "Paths or patterns.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) {
    shell.readEach(
        paths,
        file -> {
          try (InputStream in = file.open()) {
            in.transferTo(shell.console().bytes());
          }
        });
  }
}
