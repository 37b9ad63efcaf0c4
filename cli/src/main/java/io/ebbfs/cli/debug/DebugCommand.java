package io.ebbfs.cli.debug;

import picocli.CommandLine.Command;

/** Groups the commands that look into a cluster or mend it by hand. */
@Command(
    name = "debug",
    description = "Looks into a cluster, or mends it by hand.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {LocateReplicaCommand.class, RecoverLeaseCommand.class},
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb debug locateReplica blk_17 dn2",
      "  ebb debug recoverLease -path /logs/app.log"
    })
public final class DebugCommand {}
