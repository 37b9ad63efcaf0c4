package io.ebbfs.cli.haadmin;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.client.HaAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.NamenodeAddress;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "-getAllServiceState",
    description = "Prints each namenode's address and state. Exits 0 even if one does not answer.",
    footerHeading = "%nExamples:%n",
    footer = "  ebb haadmin -getAllServiceState --json")
final class AllStatesCommand implements Action {

  @Override
  public ExitCode run(Context context) throws IOException {
    try (HaAdmin admin = context.haAdmin()) {
      if (context.json()) {
        context
            .console()
            .printJson(
                json ->
                    Json.writeObjects(
                        json,
                        "namenodes",
                        admin.namenodes(),
                        (out, namenode) -> write(out, admin, namenode)));
      } else {
        for (NamenodeAddress namenode : admin.namenodes()) {
          context.console().printf("%-50s %-10s", namenode.address(), state(admin, namenode));
        }
      }
    }
    return ExitCode.DONE;
  }

  private static String state(HaAdmin admin, NamenodeAddress namenode) {
    try {
      return Labels.role(admin.status(namenode.id()));
    } catch (EbbException e) {
      return "Failed to connect: " + e.getMessage();
    }
  }

  private static void write(JsonGenerator json, HaAdmin admin, NamenodeAddress namenode)
      throws IOException {
    try {
      RoleOutput.write(json, namenode, admin.status(namenode.id()));
    } catch (EbbException e) {
      RoleOutput.writeFailure(json, namenode, e);
    }
  }
}
