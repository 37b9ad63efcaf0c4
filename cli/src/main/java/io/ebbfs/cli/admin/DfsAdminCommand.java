package io.ebbfs.cli.admin;

import picocli.CommandLine.Command;

/** HDFS's {@code dfsadmin}, whose single-dash flags are subcommands here. */
@Command(
    name = "dfsadmin",
    description = "Applies the hosts files, and reports on the cluster.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      RefreshNodesCommand.class,
      ReportCommand.class,
      SafeModeCommand.class,
      TopologyCommand.class,
      ListOpenFilesCommand.class,
      MetasaveCommand.class,
      TriggerBlockReportCommand.class,
      ReconfigCommand.class,
      BackupCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb dfsadmin -refreshNodes -dryRun",
      "  ebb dfsadmin -report -decommissioning",
      "  ebb dfsadmin -safemode wait"
    })
public final class DfsAdminCommand {}
