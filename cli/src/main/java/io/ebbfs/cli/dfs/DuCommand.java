package io.ebbfs.cli.dfs;

import io.ebbfs.cli.shell.Table;
import io.ebbfs.client.EbbClient;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.TreeSummary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "-du",
    description = {
      "Shows the size of each entry of a directory.",
      "The columns are size, size with all replicas, and path."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -du /data", "  ebb dfs -du -s -h /data /logs"})
final class DuCommand extends FileAction {
  @Option(names = "-s", description = "Shows one total for each path.")
  private boolean total;

  @Mixin private SizeOption sizes = new SizeOption();

  @Parameters(
      paramLabel = "PATH",
      defaultValue = "/",
      description = "Paths or patterns (default: /).")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    try (Table table = new Table(shell.console(), "  ", -1, -1)) {
      Report.print(
          shell,
          "entries",
          report -> {
            FileShell.Task show = place -> show(shell.client(), place, table, report);
            shell.forEach(
                paths,
                place -> {
                  if (total || !place.status().getDirectory()) {
                    show.run(place);
                  } else {
                    shell.forChildren(place, show);
                  }
                });
          });
    }
  }

  private void show(EbbClient client, EbbPlace place, Table table, Report report)
      throws IOException {
    FileStatus status = place.status();
    TreeSummary size =
        status.getDirectory()
            ? client.summarize(place.path())
            : TreeSummary.newBuilder()
                .setBytes(status.getLength())
                .setReplicatedBytes(status.getLength() * status.getReplication())
                .build();
    report.add(
        place,
        () ->
            table.add(
                sizes.format(size.getBytes()),
                sizes.format(size.getReplicatedBytes()),
                place.toString()),
        json -> {
          json.writeNumberField("bytes", size.getBytes());
          json.writeNumberField("replicatedBytes", size.getReplicatedBytes());
        });
  }
}
