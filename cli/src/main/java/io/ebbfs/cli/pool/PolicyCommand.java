package io.ebbfs.cli.pool;

import picocli.CommandLine.Command;

/** Groups the commands for policies. */
@Command(
    name = "policy",
    description = "Says in which pools a directory's files are kept.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {PolicySetCommand.class, PolicyGetCommand.class, PolicyUnsetCommand.class},
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb policy set /logs --pools ssd=70,disk=30",
      "  ebb policy get /logs/today",
      "  ebb policy unset /logs"
    })
public final class PolicyCommand {}
