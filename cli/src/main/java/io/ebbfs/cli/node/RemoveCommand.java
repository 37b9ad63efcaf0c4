package io.ebbfs.cli.node;

import io.ebbfs.cli.drain.Targets;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.Removal;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "remove",
    description = {
      "Shuts nodes down for good: the namenode refuses them from then on.",
      "It is refused unless they are safe to remove."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb node remove dn2", "  ebb node remove dn7 --force"})
final class RemoveCommand implements Action {
  @Parameters(paramLabel = "TARGET", arity = "1..*", description = Targets.HELP)
  private List<String> targets = List.of();

  @Option(
      names = "--force",
      description = "Gives the nodes up even if data is lost, and lists what is.")
  private boolean force;

  @Override
  public ExitCode run(Context context) throws IOException {
    Removal removal;
    try (EbbAdmin admin = context.admin()) {
      removal = admin.removeNodes(targets, force);
    }
    Console console = context.console();
    Outcomes.print(context, removal.getOutcome(), new RemovalJson(removal));
    if (!context.json() && removal.getLostBlocks() > 0) {
      console.printf("Lost: %s, of these files:", Units.count(removal.getLostBlocks(), "block"));
      removal.getLostFilesList().forEach(file -> console.print("  " + file));
      console.note("'ebb fsck / -list-corruptfileblocks' lists every block that has no copy.");
    }
    return ExitCode.DONE;
  }
}
