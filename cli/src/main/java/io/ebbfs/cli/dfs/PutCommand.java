package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;

import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-put",
    description = {
      "Copies local files and trees into Ebb.",
      "Each file appears whole or not at all. Links are followed."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb dfs -put photos /backup",
      "  ebb dfs -put -f a.csv b.csv /data",
      "  ebb dfs -put -D dfs.replication=1 scratch.bin /tmp/scratch.bin",
      "  ebb dfs -put - /backup/src.tar < src.tar"
    })
final class PutCommand extends CopyAction {
  @Parameters(
      arity = "1..*",
      paramLabel = "LOCAL... TARGET",
      hideParamSyntax = true,
      description = "What to copy (- is standard input), then where to (default: /).")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    List<String> sources = sourcesOf(paths);
    String given = targetOf(paths, "/");
    EbbPlace target = shell.arguments().inEbb(given);
    if (!sources.contains("-")) {
      copy(shell, sources, shell.arguments()::matchLocal, target, given);
    } else if (paths.size() == 2) {
      execute(
          shell,
          copy -> {
            if (Destination.of(target, given, false).isDirectory()) {
              throw new EbbException(
                  IS_A_DIRECTORY, "%s: Is a directory; name the file for standard input.", target);
            }
            copy.store(shell.context().invocation().stdin(), "standard input", target);
          });
    } else {
      throw new UsageException("Standard input takes one target and no other source");
    }
  }
}
