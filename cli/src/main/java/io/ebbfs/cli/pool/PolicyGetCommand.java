package io.ebbfs.cli.pool;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.GetPolicyResponse;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = "Shows the policy that governs a file, or the new files of a directory.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb policy get /logs/today"})
final class PolicyGetCommand implements Action {
  @Parameters(paramLabel = "PATH", description = "A file or a directory.")
  private String path = "";

  @Override
  public ExitCode run(Context context) throws IOException {
    EbbPath subject = EbbPath.of(path);
    GetPolicyResponse found;
    try (EbbAdmin admin = context.admin()) {
      found = admin.policy(subject);
    }
    Console console = context.console();
    if (context.json()) {
      console.printJson(new PolicyJson(subject, found));
    } else if (found.hasGoverning()) {
      console.print(Policies.text(found.getGoverning()));
    } else {
      console.print(subject + " has no policy; its replicas follow the weights of the pools.");
    }
    return ExitCode.DONE;
  }
}
