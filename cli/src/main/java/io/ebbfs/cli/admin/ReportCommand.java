package io.ebbfs.cli.admin;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.Liveness;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "-report",
    description = "Shows capacity, block counts and datanodes: all, or those that the flags pick.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfsadmin -report -dead", "  ebb dfsadmin -report --json | jq .settled"})
final class ReportCommand implements Action {
  private record Section(String title, boolean asked, Predicate<DatanodeReport> lists) {}

  @Option(names = "-live", description = "Nodes that are live or stale.")
  private boolean live;

  @Option(names = "-dead", description = "Nodes that have been declared dead.")
  private boolean dead;

  @Option(names = "-decommissioning", description = "Nodes that are being drained.")
  private boolean decommissioning;

  @Option(
      names = "-enteringmaintenance",
      description = "Nodes that cannot be stopped for their maintenance yet.")
  private boolean enteringMaintenance;

  @Option(names = "-inmaintenance", description = "Nodes that are in maintenance.")
  private boolean inMaintenance;

  @Override
  public ExitCode run(Context context) throws IOException {
    ClusterReport report;
    try (EbbAdmin admin = context.admin()) {
      report = admin.report();
    }
    Console console = context.console();
    report.getWarningsList().forEach(console::warn);
    List<Section> sections = sections();
    if (context.json()) {
      List<DatanodeReport> nodes =
          report.getDatanodesList().stream()
              .filter(node -> sections.stream().anyMatch(section -> section.lists().test(node)))
              .toList();
      console.printJson(new ReportJson(report, nodes));
      return ExitCode.DONE;
    }
    ReportText text = new ReportText(console);
    text.printCluster(report);
    for (Section section : sections) {
      List<DatanodeReport> nodes =
          report.getDatanodesList().stream().filter(section.lists()).toList();
      if (section.asked() || !nodes.isEmpty()) {
        text.printNodes(section.title(), nodes);
      }
    }
    return ExitCode.DONE;
  }

  /** Those that were asked for, or else all. */
  private List<Section> sections() {
    List<Section> all =
        List.of(
            new Section("Live", live, node -> node.getLiveness() != Liveness.DEAD),
            new Section("Dead", dead, node -> node.getLiveness() == Liveness.DEAD),
            new Section("Decommissioning", decommissioning, in(AdminState.DECOMMISSION_INPROGRESS)),
            new Section(
                "Entering maintenance", enteringMaintenance, in(AdminState.ENTERING_MAINTENANCE)),
            new Section("In maintenance", inMaintenance, in(AdminState.IN_MAINTENANCE)));
    List<Section> asked = all.stream().filter(Section::asked).toList();
    return asked.isEmpty() ? all : asked;
  }

  private static Predicate<DatanodeReport> in(AdminState state) {
    return node -> node.getAdminState() == state;
  }
}
