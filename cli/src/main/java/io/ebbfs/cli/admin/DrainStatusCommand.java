package io.ebbfs.cli.admin;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.proto.DrainsResponse;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = "Shows each drain, finished ones too, and what holds it up.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb drain status", "  ebb drain status rack:/r1 --watch"})
final class DrainStatusCommand implements Action {
  @Parameters(paramLabel = "TARGET", description = DrainCommand.TARGET_HELP)
  private List<String> targets = List.of();

  @Option(names = "--watch", description = "Shows progress until none of them is in progress.")
  private boolean watch;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    Console console = context.console();
    DrainsResponse status;
    try (Poller<DrainsResponse> poller = new Poller<>(context, admin -> admin.drains(targets));
        DrainProgress progress = new DrainProgress(console)) {
      status = poller.first();
      status.getWarningsList().forEach(console::warn);
      while (watch && !status.getDrainsList().stream().allMatch(DrainText::isFinished)) {
        progress.show(status.getDrainsList(), poller.waited());
        status = poller.next().orElse(status);
      }
    }
    if (context.json()) {
      console.printJson(new DrainJson(status));
      return ExitCode.DONE;
    }
    status.getDrainsList().forEach(drain -> DrainText.details(drain).forEach(console::print));
    status.getNotDrainingList().forEach(node -> console.print(node + " is not being drained."));
    if (status.getDrainsCount() + status.getNotDrainingCount() == 0) {
      console.print("No node is being drained.");
    }
    return ExitCode.DONE;
  }
}
