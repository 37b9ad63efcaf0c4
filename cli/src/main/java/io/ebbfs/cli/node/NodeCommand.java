package io.ebbfs.cli.node;

import picocli.CommandLine.Command;

/** Groups the commands that take datanodes out. */
@Command(
    name = "node",
    description = "Says whether datanodes can be stopped or removed, and takes them out.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      JudgeCommand.OkToStop.class,
      JudgeCommand.SafeToRemove.class,
      MaintenanceCommand.class,
      RemoveCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb node ok-to-stop rack:/r1",
      "  ebb node maintenance dn2 --for 30m --wait",
      "  ebb node safe-to-remove dn2 && ebb node remove dn2"
    })
public final class NodeCommand {}
