package io.ebbfs.cli.dfs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-get",
    description = {
      "Copies files and trees to the local disk.",
      "Each file appears whole or not at all."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -get /backup/photos restored", "  ebb dfs -get -f '/data/*.csv' ."})
final class GetCommand extends CopyAction {
  @Parameters(
      arity = "1..*",
      paramLabel = "PATH... LOCAL",
      hideParamSyntax = true,
      description = "What to copy, then where to (default: the working directory).")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    String given = targetOf(paths, ".");
    Arguments arguments = shell.arguments();
    copy(shell, sourcesOf(paths), arguments::matchToRead, arguments.local(given), given);
  }
}
