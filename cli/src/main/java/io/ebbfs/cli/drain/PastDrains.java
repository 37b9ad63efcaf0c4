package io.ebbfs.cli.drain;

import com.google.common.base.Ascii;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.Table;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.PastDrain;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** {@code drain status --history}. */
record PastDrains(List<PastDrain> drains) {
  void print(Context context) throws IOException {
    Console console = context.console();
    if (context.json()) {
      console.printJson(new HistoryJson(drains));
    } else if (drains.isEmpty()) {
      console.print("No drain has ended.");
    } else {
      printTable(console);
    }
  }

  private void printTable(Console console) {
    try (Table table = new Table(console, "  ", -1, -1, -1, 1, 1, 1)) {
      table.add("NODE", "ENDING", "STARTED", "TOOK", "BLOCKS MOVED", "BYTES MOVED", "STARTED BY");
      for (PastDrain drain : drains) {
        table.add(
            drain.getNode().getName(),
            Ascii.toLowerCase(drain.getEnding().name()).replace('_', ' '),
            Labels.time(drain.getStartedMillis()),
            DrainText.between(drain.getStartedMillis(), drain.getEndedMillis()),
            String.format(Locale.ROOT, "%,d", drain.getBlocksMoved()),
            Units.size(drain.getBytesMoved()),
            DrainJson.origin(drain.getStartedBy()));
      }
    }
  }
}
