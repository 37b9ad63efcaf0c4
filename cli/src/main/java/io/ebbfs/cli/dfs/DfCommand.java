package io.ebbfs.cli.dfs;

import io.ebbfs.cli.shell.Table;
import io.ebbfs.proto.Capacity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "-df",
    description = "Shows the space on the live datanodes that are staying.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -df -h"})
final class DfCommand extends FileAction {
  @Mixin private SizeOption sizes = new SizeOption();

  @Parameters(paramLabel = "PATH", description = "Paths that must exist; all share the same space.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    Capacity space = shell.client().capacity();
    shell.forEach(paths, place -> {});
    String uri = shell.arguments().clusterUri();
    if (shell.context().json()) {
      shell
          .console()
          .printJson(
              json -> {
                json.writeStringField("filesystem", uri);
                json.writeNumberField("capacityBytes", space.getCapacityBytes());
                json.writeNumberField("usedBytes", space.getUsedBytes());
                json.writeNumberField("remainingBytes", space.getRemainingBytes());
              });
      return;
    }
    try (Table table = new Table(shell.console(), "  ", -1, 1, 1, 1, 1)) {
      table.add("Filesystem", "Size", "Used", "Available", "Use%");
      table.add(
          uri,
          sizes.format(space.getCapacityBytes()),
          sizes.format(space.getUsedBytes()),
          sizes.format(space.getRemainingBytes()),
          Math.round(100.0 * space.getUsedBytes() / Math.max(1, space.getCapacityBytes())) + "%");
    }
  }
}
