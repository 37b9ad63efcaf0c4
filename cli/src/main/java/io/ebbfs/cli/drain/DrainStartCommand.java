package io.ebbfs.cli.drain;

import com.google.common.base.Ascii;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.proto.StartDrainRequest;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "start",
    description = {
      "Starts a drain, which goes on in the namenode.",
      "One that could not finish is refused, unless it is forced."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb drain start dn2 --wait",
      "  ebb drain start pool:old --limit 100m --verify",
      "  ebb drain start 'dn{1...4}' --mode readonly"
    })
final class DrainStartCommand implements Action {
  @Parameters(paramLabel = "TARGET", arity = "1..*", description = Targets.HELP)
  private List<String> targets = List.of();

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description = "evacuate (the default), or readonly: no new replicas, and nothing moves.")
  private String mode = "evacuate";

  @Option(
      names = "--limit",
      paramLabel = "RATE|off",
      description = "Bytes a second for these targets together, such as 100m.")
  private @Nullable String limit;

  @Option(names = "--verify", description = "Reads again the copies that the proof relies on.")
  private boolean verify;

  @Option(
      names = "--force",
      description = "Starts a drain that cannot finish yet, and lets it wait.")
  private boolean force;

  @Option(names = "--wait", description = "Goes on as 'ebb drain wait' does.")
  private boolean wait;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Gives up --wait after this long, such as 30s or 10m (default: never).")
  private @Nullable String timeout;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    StartDrainRequest request = request();
    Optional<Wait> waiting = Wait.ifAsked(wait, Wait.Goal.EVACUATION, timeout);
    Outcomes.Change start = admin -> admin.startDrain(request);
    return waiting.isPresent()
        ? waiting.get().after(start, context, targets)
        : Outcomes.makeAndPrint(context, start);
  }

  private StartDrainRequest request() {
    StartDrainRequest.Builder request =
        StartDrainRequest.newBuilder()
            .addAllTargets(targets)
            .setMode(mode())
            .setVerify(verify)
            .setForce(force);
    if (request.getMode() == StartDrainRequest.Mode.READ_ONLY
        && (limit != null || verify || wait)) {
      throw new UsageException(
          "--mode readonly moves nothing, so it takes no --limit, --verify or --wait");
    }
    if (limit != null) {
      request.setLimit(Quantities.limit(limit, "drain"));
    }
    return request.build();
  }

  private StartDrainRequest.Mode mode() {
    return switch (Ascii.toLowerCase(mode)) {
      case "evacuate" -> StartDrainRequest.Mode.EVACUATE;
      case "readonly", "read-only", "read_only" -> StartDrainRequest.Mode.READ_ONLY;
      default -> throw new UsageException("--mode must be evacuate or readonly, not '%s'", mode);
    };
  }
}
