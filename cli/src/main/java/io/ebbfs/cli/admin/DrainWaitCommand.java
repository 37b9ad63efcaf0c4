package io.ebbfs.cli.admin;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.DrainsResponse;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "wait",
    description = {
      "Waits until every target is decommissioned, and so can be removed.",
      "Exits 1 on the timeout, or at once if a target is not being drained."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb drain wait dn2", "  ebb drain wait 'dn{1...4}' --timeout 10m"})
final class DrainWaitCommand implements Action {
  @Parameters(paramLabel = "TARGET", arity = "1..*", description = DrainCommand.TARGET_HELP)
  private List<String> targets = List.of();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Gives up after this long, such as 30s or 10m (default: never).")
  private @Nullable String timeout;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    Duration patience = patience();
    Console console = context.console();
    DrainsResponse status;
    try (Poller<DrainsResponse> poller = new Poller<>(context, admin -> admin.drains(targets));
        DrainProgress progress = new DrainProgress(console)) {
      status = poller.first();
      status.getWarningsList().forEach(console::warn);
      while (status.getNotDrainingCount() == 0
          && !unfinished(status).isEmpty()
          && poller.waited().compareTo(patience) < 0) {
        progress.show(status.getDrainsList(), poller.waited());
        status = poller.next().orElse(status);
      }
    }
    if (context.json()) {
      console.printJson(new DrainJson(status));
    }
    if (status.getNotDrainingCount() > 0) {
      console.error(
          "No drain is running for "
              + String.join(", ", status.getNotDrainingList())
              + "; start one with a line in the exclude file and 'ebb dfsadmin -refreshNodes'.");
      return ExitCode.FAILED;
    }
    List<DrainStatus> unfinished = unfinished(status);
    if (!unfinished.isEmpty()) {
      unfinished.forEach(drain -> DrainText.details(drain).forEach(console::note));
      console.error(
          "The drain did not finish within %s and goes on; do not remove %s yet."
              .formatted(
                  Units.time(patience),
                  String.join(", ", unfinished.stream().map(DrainStatus::getNode).toList())));
      return ExitCode.FAILED;
    }
    if (!context.json()) {
      status.getDrainsList().forEach(drain -> console.print(DrainText.verdict(drain)));
    }
    return ExitCode.DONE;
  }

  private static List<DrainStatus> unfinished(DrainsResponse status) {
    return status.getDrainsList().stream().filter(drain -> !DrainText.isFinished(drain)).toList();
  }

  private Duration patience() {
    try {
      return timeout == null
          ? ChronoUnit.FOREVER.getDuration()
          : Units.parseTime(timeout, ChronoUnit.SECONDS);
    } catch (IllegalArgumentException e) {
      throw new UsageException("--timeout cannot be '%s': %s", timeout, e.getMessage());
    }
  }
}
