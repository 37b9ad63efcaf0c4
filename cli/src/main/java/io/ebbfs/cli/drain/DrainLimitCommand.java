package io.ebbfs.cli.drain;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.DrainsResponse;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "limit",
    description = {
      "Limits the rate of all planned moves together, or of the drains that are named.",
      "It holds at once, and never slows the repair of real loss. With no rate, shows the limits."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb drain limit 100m", "  ebb drain limit 20m dn2 dn3", "  ebb drain limit off"})
final class DrainLimitCommand implements Action {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "RATE|off",
      description = "Bytes a second, such as 100m.")
  private @Nullable String rate;

  @Parameters(index = "1..*", paramLabel = "TARGET", description = Targets.HELP)
  private List<String> targets = List.of();

  @Override
  public ExitCode run(Context context) throws IOException {
    if (rate != null) {
      long limit = Quantities.limit(rate, "drain");
      return Outcomes.makeAndPrint(context, admin -> admin.setLimit(limit, targets));
    }
    DrainsResponse status;
    try (EbbAdmin admin = context.admin()) {
      status = admin.drains(List.of());
    }
    Console console = context.console();
    List<DrainStatus> limited =
        status.getDrainsList().stream()
            .filter(drain -> DrainText.isInProgress(drain) && drain.getLimit() > 0)
            .toList();
    if (context.json()) {
      console.printJson(
          new DrainJson(status.toBuilder().clearDrains().addAllDrains(limited).build()));
      return ExitCode.DONE;
    }
    console.print(DrainText.clusterLimit(status));
    for (DrainStatus drain : limited) {
      console.printf(
          "The request that drains %s is limited to %s.",
          drain.getNode(), Labels.rate(drain.getLimit()));
    }
    return ExitCode.DONE;
  }
}
