package io.ebbfs.cli.drain;

import io.ebbfs.cli.pool.Policies;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.Table;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.AffectedPolicy;
import io.ebbfs.proto.Forecast;
import io.ebbfs.proto.NodeFill;
import java.time.Duration;

/** A forecast in words. What stands in the way comes last, where it is seen. */
public record ForecastText(Console console, Forecast forecast) {
  public void print() {
    console.printf(
        "Draining %s would move %s (%s)%s.",
        String.join(", ", forecast.getNodesList()),
        Units.count(forecast.getBlocksToMove(), "block"),
        Units.size(forecast.getBytesToMove()),
        forecast.getBlockedCount() > 0 ? ", and then be held up" : "");
    if (forecast.hasEstimatedSeconds()) {
      long seconds = forecast.getEstimatedSeconds();
      console.printf(
          "Estimated time: %s. %s",
          seconds == 0 ? "under a second" : Units.time(Duration.ofSeconds(seconds)),
          forecast.getEstimateBasis());
    }
    if (forecast.getRacksLostCount() > 0) {
      console.print("Racks lost: " + String.join(", ", forecast.getRacksLostList()));
    }
    printFills();
    printPolicies();
    console.print("");
    forecast.getWarningsList().forEach(console::warn);
    forecast
        .getBlockedList()
        .forEach(blocked -> console.print("Blocked " + DrainText.cause(blocked)));
    console.print(forecast.getCanFinish() ? "The drain can finish." : "The drain cannot finish.");
    if (!forecast.getRefusal().isEmpty()) {
      console.print(forecast.getRefusal());
    }
  }

  private void printFills() {
    if (forecast.getRemainingCount() == 0) {
      return;
    }
    console.print("");
    try (Table table = new Table(console, "  ", -1, -1, -1, 1, 1, 1, 1)) {
      table.add("REMAINING", "RACK", "POOL", "USED NOW", "USED AFTER", "FILL NOW", "FILL AFTER");
      for (NodeFill fill : forecast.getRemainingList()) {
        table.add(
            fill.getNode().getName(),
            fill.getNode().getRack(),
            fill.getNode().getPool(),
            Units.size(fill.getUsedBytes()),
            Units.size(fill.getUsedBytesAfter()),
            Labels.percent(fill.getUsedBytes(), fill.getSpaceBytes()),
            Labels.percent(fill.getUsedBytesAfter(), fill.getSpaceBytes()));
      }
    }
  }

  private void printPolicies() {
    if (forecast.getPoliciesCount() == 0) {
      return;
    }
    console.print("");
    console.print("Directories whose policy names a pool of these nodes:");
    for (AffectedPolicy affected : forecast.getPoliciesList()) {
      console.print("  " + Policies.text(affected.getPolicy()));
      if (affected.getRefusesWrites()) {
        console.print("    !! WRITES WOULD BE REFUSED: too few nodes of its pools would remain.");
      }
      if (!affected.getRelaxCommand().isEmpty()) {
        console.print("    To make it weighted: " + affected.getRelaxCommand());
      }
    }
  }
}
