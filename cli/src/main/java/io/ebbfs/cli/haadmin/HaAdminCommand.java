package io.ebbfs.cli.haadmin;

import static picocli.CommandLine.ScopeType.INHERIT;

import io.ebbfs.client.HaAdmin.Force;
import java.util.EnumSet;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** HDFS's {@code haadmin}, whose single-dash flags are subcommands here. */
@Command(
    name = "haadmin",
    description = "Shows and changes which of a pair of namenodes is the active.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      StateCommand.class,
      AllStatesCommand.class,
      CheckHealthCommand.class,
      FailoverCommand.class,
      ToActiveCommand.class,
      ToStandbyCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb haadmin -getAllServiceState", "  ebb haadmin -failover nn1 nn2"})
public final class HaAdminCommand {
  @Option(
      names = "-ns",
      paramLabel = "NAMESERVICE",
      scope = INHERIT,
      description = "Has no effect: a conf directory names one pair.")
  String nameservice = "";

  private final Set<Force> force = EnumSet.noneOf(Force.class);

  @Option(
      names = {"--forcemanual", "-forcemanual"},
      scope = INHERIT,
      description = "Makes a transition although a ZKFC watches that namenode.")
  void forceManual(boolean given) {
    allow(given, Force.MANUAL);
  }

  @Option(
      names = {"--forceactive", "-forceactive"},
      scope = INHERIT,
      description = "Makes a namenode active although it is not fit, or the other is active.")
  void forceActive(boolean given) {
    allow(given, Force.ACTIVE);
  }

  @Option(
      names = {"--forcefence", "-forcefence"},
      scope = INHERIT,
      description = "Adds nothing: every takeover fences the log.")
  void forceFence(boolean given) {
    allow(given, Force.FENCE);
  }

  private void allow(boolean given, Force what) {
    if (given) {
      force.add(what);
    }
  }

  Set<Force> force() {
    return force;
  }
}
