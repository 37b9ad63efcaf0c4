package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "-rm",
    description = {
      "Deletes files and directories.",
      "There is no trash: only a bucket keeps what is deleted."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -rm /notes.txt", "  ebb dfs -rm -r -f '/tmp/job-*'"})
final class RmCommand extends FileAction {
  @Option(
      names = {"-r", "-R"},
      description = "Deletes directories and all that they hold.")
  private boolean recursive;

  @Option(names = "-f", description = "Accepts a path that does not exist.")
  private boolean missingIsFine;

  @Option(names = "-skipTrash", description = "Changes nothing; for scripts written for HDFS.")
  boolean skipTrash;

  @Parameters(arity = "1..*", paramLabel = "PATH", description = "Paths or patterns.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    Report.print(
        shell,
        "deleted",
        report -> {
          for (String pattern : paths) {
            shell.failures().attempt(() -> deleteMatches(shell, pattern, report));
          }
        });
  }

  private void deleteMatches(FileShell shell, String pattern, Report report) throws IOException {
    Arguments arguments = shell.arguments();
    for (EbbPlace match :
        missingIsFine ? arguments.findInEbb(pattern) : arguments.matchInEbb(pattern)) {
      shell.failures().attempt(() -> delete(shell, match, report));
    }
  }

  private void delete(FileShell shell, EbbPlace place, Report report) throws IOException {
    if (place.path().isRoot()) {
      throw new EbbException(REFUSED, "The root cannot be deleted; name what is in it.");
    }
    if (place.status().getDirectory() && !recursive) {
      throw new EbbException(IS_A_DIRECTORY, "%s: Is a directory; use -rm -r to delete it.", place);
    }
    try {
      shell.client().delete(place.path(), recursive);
    } catch (EbbException e) {
      if (missingIsFine && e.code() == NOT_FOUND) {
        return;
      }
      throw e;
    }
    report.add(place, () -> shell.console().print("Deleted " + place), json -> {});
  }
}
