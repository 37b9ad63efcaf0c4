package io.ebbfs.cli.node;

import io.ebbfs.cli.drain.Targets;
import io.ebbfs.cli.drain.Wait;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.cli.shell.UsageException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "maintenance",
    description = {
      "Lets nodes be off for a while, without their blocks being copied in full.",
      "Stop them once they are in maintenance. 'ebb drain cancel' ends the window early."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb node maintenance dn2 --for 30m --wait && ebb cluster restart dn2",
      "  ebb node maintenance rack:/r1 --for 2h"
    })
final class MaintenanceCommand implements Action {
  @Parameters(paramLabel = "TARGET", arity = "1..*", description = Targets.HELP)
  private List<String> targets = List.of();

  @Option(
      names = "--for",
      required = true,
      paramLabel = "TIME",
      description = "How long the window lasts from now, such as 30m or 2h.")
  private String length = "";

  @Option(
      names = "--wait",
      description = "Returns once all are in maintenance, and can be stopped.")
  private boolean wait;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Gives up --wait after this long, such as 30s or 10m (default: never).")
  private @Nullable String timeout;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    Duration window = Quantities.time("--for", length);
    if (window.toMillis() == 0) {
      throw new UsageException("--for cannot be 0; 'ebb drain cancel' ends a window");
    }
    Optional<Wait> waiting = Wait.ifAsked(wait, Wait.Goal.MAINTENANCE, timeout);
    Outcomes.Change start = admin -> admin.startMaintenance(targets, window);
    return waiting.isPresent()
        ? waiting.get().after(start, context, targets)
        : Outcomes.makeAndPrint(context, start);
  }
}
