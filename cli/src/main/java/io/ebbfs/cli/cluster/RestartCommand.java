package io.ebbfs.cli.cluster;

import static java.util.stream.Collectors.joining;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "restart",
    description = {
      "Stops processes if they run, starts them, and returns when they are ready.",
      "-D settings hold until they next stop."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb cluster restart nn1",
      "  ebb cluster stop dn2 && rm -r .ebb/dn2 && ebb cluster restart dn2"
    })
final class RestartCommand implements Action {
  @ParentCommand private ClusterCommand parent = new ClusterCommand();

  @Parameters(paramLabel = "NAME", arity = "1..*", description = "Such as nn1 or dn2.")
  private List<String> names = List.of();

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    ClusterDir cluster = parent.dir(context).existing();
    Map<String, String> overrides = ClusterSettings.checkedOverrides(context, cluster);
    try (Closeable lock = cluster.lock(context.console());
        Startup startup = new Startup(context, cluster, overrides)) {
      List<Member> members = cluster.members(names);
      for (Member member : members) {
        // A bad setting is found while the old process still serves.
        member.config();
      }
      Stopper.stop(members, context.console());
      startup.launch(members);
      List<String> removed = startup.awaitReady();
      if (!removed.isEmpty()) {
        removed.forEach(context.console()::error);
        return ExitCode.FAILED;
      }
      StatusCommand.printOutcome(
          context,
          cluster,
          members.stream().map(Member::name).collect(joining(", ", "Restarted ", ".")));
    }
    return ExitCode.DONE;
  }
}
