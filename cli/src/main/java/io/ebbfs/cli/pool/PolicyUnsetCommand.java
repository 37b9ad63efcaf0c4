package io.ebbfs.cli.pool;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.common.EbbPath;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "unset",
    description =
        "Takes a directory's policy away. Its files go back to the one above it, or to none.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb policy unset /logs"})
final class PolicyUnsetCommand implements Action {
  @Parameters(paramLabel = "PATH", description = "A directory.")
  private String path = "";

  @Override
  public ExitCode run(Context context) throws IOException {
    EbbPath directory = EbbPath.of(path);
    return Outcomes.makeAndPrint(context, admin -> admin.unsetPolicy(directory));
  }
}
