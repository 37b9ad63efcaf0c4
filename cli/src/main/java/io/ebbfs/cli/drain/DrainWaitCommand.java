package io.ebbfs.cli.drain;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "wait",
    description = {
      "Waits until every target is decommissioned, and so can be removed.",
      "Exits 1 on the timeout, or at once if a target is not being evacuated."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb drain wait dn2", "  ebb drain wait 'dn{1...4}' --timeout 10m"})
final class DrainWaitCommand implements Action {
  @Parameters(paramLabel = "TARGET", arity = "1..*", description = Targets.HELP)
  private List<String> targets = List.of();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Gives up after this long, such as 30s or 10m (default: never).")
  private @Nullable String timeout;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    return new Wait(Wait.Goal.EVACUATION, timeout).run(context, targets);
  }
}
