package io.ebbfs.cli.bucket;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "hold",
    description = {
      "Puts a legal hold on a version, which keeps it from any purge, expiry or recursive delete.",
      "Only an admin can lift one."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb version hold /tables/a.csv VERSION on",
      "  ebb version hold /tables/a.csv VERSION off"
    })
final class HoldCommand implements Action {

  private enum Switch {
    ON,
    OFF
  }

  @Mixin private OneVersion version = new OneVersion();

  @Parameters(index = "2", paramLabel = "on|off", description = "Whether it is held.")
  private Switch wanted = Switch.ON;

  @Override
  public ExitCode run(Context context) throws IOException {
    boolean on = wanted == Switch.ON;
    return version.change(
        context,
        (buckets, path, id) -> buckets.hold(path, id, on),
        changed ->
            OneVersion.name(changed)
                + (on ? " is under a legal hold." : " is under no legal hold."));
  }
}
