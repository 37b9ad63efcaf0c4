package io.ebbfs.cli.bucket;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.client.EbbBuckets;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "restore",
    description =
        "Makes a new, newest version with the bytes of an earlier one. No byte is copied.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb version restore /tables/a.csv VERSION"})
final class RestoreCommand implements Action {

  @Mixin private OneVersion version = new OneVersion();

  @Override
  public ExitCode run(Context context) throws IOException {
    return version.change(
        context,
        EbbBuckets::restore,
        made ->
            "Restored %s, as the new version %s."
                .formatted(made.getPath(), made.getVersion().getId()));
  }
}
