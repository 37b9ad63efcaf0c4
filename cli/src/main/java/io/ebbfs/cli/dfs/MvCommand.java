package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-mv",
    description = {
      "Renames files and directories, or moves them into a directory.",
      "Each move is atomic, and replaces nothing."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -mv /draft.txt /final.txt", "  ebb dfs -mv '/incoming/*' /data"})
final class MvCommand extends FileAction {
  @Parameters(
      arity = "2..*",
      paramLabel = "PATH... TARGET",
      hideParamSyntax = true,
      description = "What to move, then where to.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    String given = paths.get(paths.size() - 1);
    EbbPlace target = shell.arguments().inEbb(given);
    List<EbbPlace> sources = new ArrayList<>();
    shell.forEach(paths.subList(0, paths.size() - 1), sources::add);
    if (sources.isEmpty()) {
      return;
    }
    Destination destination = Destination.of(target, given, paths.size() > 2 || sources.size() > 1);
    for (EbbPlace source : sources) {
      shell.failures().attempt(() -> move(shell, source, (EbbPlace) destination.targetFor(source)));
    }
  }

  private static void move(FileShell shell, EbbPlace source, EbbPlace target) throws EbbException {
    if (target.path().startsWith(source.path())) {
      throw new EbbException(REFUSED, "Cannot move %s onto or into itself.", source);
    }
    shell.client().rename(source.path(), target.path(), false);
  }
}
