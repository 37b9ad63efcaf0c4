package io.ebbfs.cli.haadmin;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.client.HaAdmin;
import io.ebbfs.proto.RoleStatus;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-getServiceState",
    description = "Prints active or standby.",
    footerHeading = "%nExamples:%n",
    footer = "  ebb haadmin -getServiceState nn1")
final class StateCommand implements Action {
  @Parameters(paramLabel = "ID", description = "The namenode, such as nn1.")
  private String id = "";

  @Override
  public ExitCode run(Context context) throws IOException {
    try (HaAdmin admin = context.haAdmin()) {
      RoleStatus status = admin.status(id);
      RoleOutput.printIfJson(context, admin, status);
      if (!context.json()) {
        context.console().print(Labels.role(status));
      }
    }
    return ExitCode.DONE;
  }
}
