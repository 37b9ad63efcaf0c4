package io.ebbfs.cli.dfs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-cp",
    description = {"Copies files and trees within Ebb.", "Each file appears whole or not at all."},
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -cp /data /data.before", "  ebb dfs -cp -f '/data/*.csv' /archive"})
final class CpCommand extends CopyAction {
  @Parameters(
      arity = "2..*",
      paramLabel = "PATH... TARGET",
      hideParamSyntax = true,
      description = "What to copy, then where to.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    String given = paths.get(paths.size() - 1);
    Arguments arguments = shell.arguments();
    copy(shell, sourcesOf(paths), arguments::matchToRead, arguments.inEbb(given), given);
  }
}
