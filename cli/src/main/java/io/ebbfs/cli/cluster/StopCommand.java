package io.ebbfs.cli.cluster;

import static java.util.stream.Collectors.joining;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "stop",
    description = "Stops processes, and returns when they have exited. Their data stays.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb cluster stop dn2 dn3", "  ebb cluster stop && rm -r .ebb"})
final class StopCommand implements Action {
  @ParentCommand private ClusterCommand parent = new ClusterCommand();

  @Parameters(paramLabel = "NAME", description = "Such as nn1 or dn2 (default: all).")
  private List<String> names = List.of();

  @Override
  public ExitCode run(Context context) throws IOException {
    ClusterDir cluster = parent.dir(context).existing();
    try (Closeable lock = cluster.lock(context.console())) {
      List<Member> members = names.isEmpty() ? cluster.members() : cluster.members(names);
      Stopper.stop(members, context.console());
      StatusCommand.printOutcome(
          context,
          cluster,
          members.stream().map(Member::name).collect(joining(", ", "Stopped ", ".")));
    }
    return ExitCode.DONE;
  }
}
