package io.ebbfs.cli.pool;

import io.ebbfs.cli.shell.UsageException;
import picocli.CommandLine.Command;

/** Groups the commands for pools. */
@Command(
    name = "pool",
    description = "Lists the pools of datanodes, and steers new data between them.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {PoolListCommand.class, PoolActivateCommand.class, PoolWeightCommand.class},
    footerHeading = "%nExamples:%n",
    footer = {"  ebb pool list", "  ebb pool activate new", "  ebb pool weight old 0"})
public final class PoolCommand {
  static int checkedWeight(int weight) {
    if (weight < 0) {
      throw new UsageException("A weight must be 0 or more, not %d", weight);
    }
    return weight;
  }
}
