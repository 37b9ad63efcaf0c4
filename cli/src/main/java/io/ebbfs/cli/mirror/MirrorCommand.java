package io.ebbfs.cli.mirror;

import picocli.CommandLine.Command;

/** Groups the commands for mirrors. */
@Command(
    name = "mirror",
    description = "Ships the versions of a bucket to other clusters.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      MirrorAddCommand.class,
      MirrorListCommand.class,
      MirrorStatusCommand.class,
      MirrorWaitCommand.class,
      MirrorSetCommand.class,
      MirrorChange.Pause.class,
      MirrorChange.Resume.class,
      MirrorChange.Remove.class,
      ResyncCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb mirror add /tables --target dr --target-conf dr-conf \\",
      "      --target-bucket /tables",
      "  ebb mirror status /tables",
      "  ebb mirror wait /tables --timeout 10m"
    })
public final class MirrorCommand {}
