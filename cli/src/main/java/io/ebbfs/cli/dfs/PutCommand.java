package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;

import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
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
      "  ebb dfs -put - /backup/src.tar < src.tar",
      "  tail -F app.log | ebb dfs -put --flush - /logs/app.log"
    })
final class PutCommand extends CopyAction {
  @Option(
      names = "--flush",
      description =
          "Writes standard input in place, and lets readers see it whenever it pauses for 100 ms.")
  private boolean flush;

  @Parameters(
      arity = "1..*",
      paramLabel = "LOCAL... TARGET",
      hideParamSyntax = true,
      description = "What to copy (- is standard input), then where to (default: /).")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException, InterruptedException {
    List<String> sources = sourcesOf(paths);
    String given = targetOf(paths, "/");
    EbbPlace target = shell.arguments().inEbb(given);
    if (flush) {
      if (paths.size() != 2 || !sources.contains("-")) {
        throw new UsageException(
            "--flush takes standard input and one target: -put --flush - PATH");
      }
      checkIsNoDirectory(target, given);
      printTotals(shell, new TreeCopy.Totals(1, 0, ship(shell, target)));
    } else if (!sources.contains("-")) {
      copy(shell, sources, shell.arguments()::matchLocal, target, given);
    } else if (paths.size() == 2) {
      execute(
          shell,
          copy -> {
            checkIsNoDirectory(target, given);
            copy.store(shell.context().invocation().stdin(), "standard input", target);
          });
    } else {
      throw new UsageException("Standard input takes one target and no other source");
    }
  }

  private static void checkIsNoDirectory(EbbPlace target, String given) throws EbbException {
    if (Destination.of(target, given, false).isDirectory()) {
      throw new EbbException(
          IS_A_DIRECTORY, "%s: Is a directory; name the file for standard input.", target);
    }
  }

  private long ship(FileShell shell, EbbPlace target) throws IOException, InterruptedException {
    EbbOutputStream out;
    try {
      out = shell.client().create(target.path(), CreateOptions.DEFAULT.withOverwrite(overwrites()));
    } catch (EbbException e) {
      throw e.code() == ALREADY_EXISTS ? suggestingOverwrite(e) : e;
    }
    LiveInput.copy(shell.context().invocation().stdin(), out);
    out.close();
    return out.position();
  }
}
