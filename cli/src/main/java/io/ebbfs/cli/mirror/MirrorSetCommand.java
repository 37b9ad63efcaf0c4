package io.ebbfs.cli.mirror;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.proto.MirrorPace;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "set",
    description = "Changes the limit or the worker counts of a target, at once.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb mirror set /tables --target dr --limit 20m",
      "  ebb mirror set /tables --workers 64 --large-workers 4 --limit off"
    })
final class MirrorSetCommand implements Action {

  @Mixin private Chosen chosen = new Chosen();
  @Mixin private PaceOptions options = new PaceOptions();

  @Override
  public ExitCode run(Context context) throws IOException {
    MirrorPace pace = options.pace();
    if (pace.equals(MirrorPace.getDefaultInstance())) {
      throw new UsageException("Give --limit, --workers or --large-workers");
    }
    return Outcomes.makeAndPrint(
        context, admin -> admin.mirrors().setPace(chosen.bucket(), chosen.target(), pace));
  }
}
