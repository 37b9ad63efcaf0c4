package io.ebbfs.cli.mirror;

import picocli.CommandLine.Command;

/** Groups the commands for a resync. */
@Command(
    name = "resync",
    description = "Rebuilds a target that was lost or emptied.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      MirrorChange.StartResync.class,
      ResyncStatusCommand.class,
      MirrorChange.CancelResync.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb mirror resync start /tables --target dr",
      "  ebb mirror resync status /tables --target dr"
    })
final class ResyncCommand {}
