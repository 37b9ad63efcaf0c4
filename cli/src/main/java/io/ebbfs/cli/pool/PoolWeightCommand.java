package io.ebbfs.cli.pool;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.proto.ChangePoolRequest;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "weight",
    description = {
      "Sets how often each of a pool's nodes is drawn for a new replica.",
      "Data that is already stored stays where it is."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb pool weight new 300", "  ebb pool weight old 0"})
final class PoolWeightCommand implements Action {
  @Parameters(index = "0", paramLabel = "NAME", description = "The pool.")
  private String name = "";

  @Parameters(
      index = "1",
      paramLabel = "N",
      description = "100 is usual; 0 makes it a last resort.")
  private int weight;

  @Override
  public ExitCode run(Context context) throws IOException {
    ChangePoolRequest request =
        ChangePoolRequest.newBuilder()
            .setName(name)
            .setWeight(PoolCommand.checkedWeight(weight))
            .build();
    return Outcomes.makeAndPrint(context, admin -> admin.changePool(request));
  }
}
