package io.ebbfs.cli.pool;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Table;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.PoolStatus;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;

@Command(
    name = "list",
    description =
        "Shows each pool with its weight, its share of new data, its nodes and its space.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb pool list", "  ebb pool list --json | jq '.pools[].name'"})
final class PoolListCommand implements Action {
  @Override
  public ExitCode run(Context context) throws IOException {
    List<PoolStatus> pools;
    try (EbbAdmin admin = context.admin()) {
      pools = admin.pools().getPoolsList();
    }
    Console console = context.console();
    if (context.json()) {
      console.printJson(new PoolsJson(pools));
      return ExitCode.DONE;
    }
    try (Table table = new Table(console, "  ", -1, -1, 1, 1, 1, 1, 1, 1, 1)) {
      table.add(
          "POOL",
          "STATE",
          "WEIGHT",
          "SHARE",
          "NODES",
          "IN SERVICE",
          "CAPACITY",
          "USED",
          "REMAINING");
      for (PoolStatus pool : pools) {
        table.add(
            pool.getName(),
            PoolsJson.state(pool),
            String.valueOf(pool.getWeight()),
            String.format(Locale.ROOT, "%.1f%%", 100 * pool.getShare()),
            String.valueOf(pool.getNodes()),
            String.valueOf(pool.getNodesInService()),
            Units.size(pool.getCapacity().getCapacityBytes()),
            Units.size(pool.getCapacity().getUsedBytes()),
            Units.size(pool.getCapacity().getRemainingBytes()));
      }
    }
    return ExitCode.DONE;
  }
}
