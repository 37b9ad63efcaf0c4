package io.ebbfs.cli.drain;

import picocli.CommandLine.Command;

/** Groups the commands for drains. */
@Command(
    name = "drain",
    description = "Forecasts, starts, steers and follows the draining of datanodes.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      DrainPlanCommand.class,
      DrainStartCommand.class,
      DrainStatusCommand.class,
      DrainWaitCommand.class,
      DrainControlCommand.Pause.class,
      DrainControlCommand.Resume.class,
      DrainControlCommand.Cancel.class,
      DrainLimitCommand.class,
      DrainExplainCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb drain plan rack:/r1",
      "  ebb drain start rack:/r1 --limit 100m",
      "  ebb drain status --watch",
      "  ebb drain wait rack:/r1 --timeout 10m"
    })
public final class DrainCommand {}
