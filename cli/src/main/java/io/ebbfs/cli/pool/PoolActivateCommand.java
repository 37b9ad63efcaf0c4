package io.ebbfs.cli.pool;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.proto.ChangePoolRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "activate",
    description = "Lets a pending pool take replicas.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb pool activate new", "  ebb pool activate new --weight 300"})
final class PoolActivateCommand implements Action {
  @Parameters(index = "0", paramLabel = "NAME", description = "The pool.")
  private String name = "";

  @Option(
      names = "--weight",
      paramLabel = "N",
      description = "Its weight (default: the one that it has, at first 100).")
  private @Nullable Integer weight;

  @Override
  public ExitCode run(Context context) throws IOException {
    ChangePoolRequest.Builder request =
        ChangePoolRequest.newBuilder().setName(name).setActivate(true);
    if (weight != null) {
      request.setWeight(PoolCommand.checkedWeight(weight));
    }
    return Outcomes.makeAndPrint(context, admin -> admin.changePool(request.build()));
  }
}
