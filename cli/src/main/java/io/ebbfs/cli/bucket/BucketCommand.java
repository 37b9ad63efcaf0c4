package io.ebbfs.cli.bucket;

import picocli.CommandLine.Command;

/** Groups the commands for buckets. */
@Command(
    name = "bucket",
    description = "Makes directories keep every version of their files.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {BucketCreateCommand.class, BucketListCommand.class, LifecycleCommand.class},
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb bucket create /tables",
      "  ebb bucket list",
      "  ebb bucket lifecycle /tables --expire-noncurrent 30d --keep 3"
    })
public final class BucketCommand {}
