package io.ebbfs.cli.bucket;

import picocli.CommandLine.Command;

/** Groups the commands for versions. */
@Command(
    name = "version",
    description = "Lists, reads, restores and protects the versions in a bucket.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      VersionListCommand.class,
      VersionGetCommand.class,
      RestoreCommand.class,
      PurgeCommand.class,
      TagCommand.class,
      RetainCommand.class,
      HoldCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb version list /tables/a.csv",
      "  ebb version restore /tables/a.csv VERSION",
      "  ebb version hold /tables/a.csv VERSION on",
      "",
      "For Ebb's own version, run 'ebb --version'."
    })
public final class VersionCommand {}
