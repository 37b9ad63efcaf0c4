package io.ebbfs.cli.dfs;

import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "-mkdir",
    description = "Makes directories.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -mkdir /data", "  ebb dfs -mkdir -p /logs/2027/01"})
final class MkdirCommand extends FileAction {
  @Option(names = "-p", description = "Makes missing parents, and accepts a directory that exists.")
  private boolean parents;

  @Parameters(arity = "1..*", paramLabel = "PATH", description = "The new directories.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) {
    for (String path : paths) {
      shell.failures().attempt(() -> make(shell.client(), shell.arguments().inEbb(path).path()));
    }
  }

  private void make(EbbClient client, EbbPath path) throws EbbException {
    if (parents) {
      client.mkdirs(path);
    } else {
      client.mkdir(path);
    }
  }
}
