package io.ebbfs.cli.pool;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.cli.shell.PoolNumbers;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.Policy;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "set",
    description = "Gives a directory a policy. The files below it follow in the background.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb policy set /logs --pools ssd=70,disk=30",
      "  ebb policy set /vault --pools secure --strict"
    })
final class PolicySetCommand implements Action {
  @Parameters(paramLabel = "PATH", description = "A directory.")
  private String path = "";

  @Option(
      names = "--pools",
      required = true,
      paramLabel = "POOL=N,...",
      description = "Pools with their weights. A bare name has the weight 100.")
  private List<String> pools = List.of();

  @Option(
      names = "--strict",
      description = "Uses no other pool, even if a write is refused or a repair waits for that.")
  private boolean strict;

  @Override
  public ExitCode run(Context context) throws IOException {
    Policy.Builder policy = Policy.newBuilder().setStrict(strict);
    PoolNumbers.weights(String.join(",", pools))
        .forEach((pool, weight) -> policy.addSharesBuilder().setPool(pool).setWeight(weight));
    EbbPath directory = EbbPath.of(path);
    return Outcomes.makeAndPrint(context, admin -> admin.setPolicy(directory, policy.build()));
  }
}
