package io.ebbfs.cli.dfs;

import io.ebbfs.proto.TreeSummary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "-count",
    description = {
      "Counts what a tree holds.",
      "The columns are directories, files, bytes and path."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -count /data", "  ebb dfs -count -h '/users/*'"})
final class CountCommand extends FileAction {
  @Mixin private SizeOption sizes = new SizeOption();

  @Parameters(
      paramLabel = "PATH",
      defaultValue = "/",
      description = "Paths or patterns (default: /).")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    Report.print(
        shell, "entries", report -> shell.forEach(paths, place -> count(shell, place, report)));
  }

  private void count(FileShell shell, EbbPlace place, Report report) throws IOException {
    TreeSummary tree = shell.client().summarize(place.path());
    report.add(
        place,
        () ->
            shell
                .console()
                .printf(
                    "%12d %12d %18s %s",
                    tree.getDirectories(), tree.getFiles(), sizes.format(tree.getBytes()), place),
        json -> {
          json.writeNumberField("directories", tree.getDirectories());
          json.writeNumberField("files", tree.getFiles());
          json.writeNumberField("bytes", tree.getBytes());
        });
  }
}
