package io.ebbfs.cli.admin;

import picocli.CommandLine.Command;

/** Groups the commands that follow drains. */
@Command(
    name = "drain",
    description = "Follows the draining of datanodes.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {DrainStatusCommand.class, DrainWaitCommand.class},
    footerHeading = "%nExamples:%n",
    footer = {
      "  echo dn2 >> .ebb/conf/dfs.exclude && ebb dfsadmin -refreshNodes",
      "  ebb drain status --watch",
      "  ebb drain wait dn2 --timeout 10m"
    })
public final class DrainCommand {
  static final String TARGET_HELP =
      "A datanode's name, a host, host:port, a pattern such as dn{1...4}, or rack:/r1.";
}
