package io.ebbfs.cli.drain;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.proto.Forecast;
import io.ebbfs.proto.StartDrainRequest;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "plan",
    description = {
      "Forecasts a drain, and changes nothing.",
      "Exits 1 if the drain could not finish."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb drain plan dn2", "  ebb drain plan pool:old --limit 100m"})
final class DrainPlanCommand implements Action {
  @Parameters(paramLabel = "TARGET", arity = "1..*", description = Targets.HELP)
  private List<String> targets = List.of();

  @Option(
      names = "--limit",
      paramLabel = "RATE|off",
      description = "Bytes a second for these targets together, such as 100m.")
  private @Nullable String limit;

  @Override
  public ExitCode run(Context context) throws IOException {
    StartDrainRequest.Builder request = StartDrainRequest.newBuilder().addAllTargets(targets);
    if (limit != null) {
      request.setLimit(Quantities.limit(limit, "drain"));
    }
    Forecast forecast;
    try (EbbAdmin admin = context.admin()) {
      forecast = admin.planDrain(request.build());
    }
    Console console = context.console();
    if (context.json()) {
      forecast.getWarningsList().forEach(console::warn);
      console.printJson(new ForecastJson(forecast));
    } else {
      new ForecastText(console, forecast).print();
    }
    return ExitCode.doneIf(forecast.getCanFinish());
  }
}
