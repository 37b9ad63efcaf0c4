package io.ebbfs.cli.drain;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Ascii;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.Table;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.PastDrain;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** {@code drain status --history}. Scripts rely on the names in its JSON. */
record PastDrains(List<PastDrain> drains) {
  void print(Context context) throws IOException {
    Console console = context.console();
    if (context.json()) {
      console.printJson(json -> Json.writeObjects(json, "history", drains, PastDrains::write));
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

  private static void write(JsonGenerator json, PastDrain drain) throws IOException {
    json.writeStringField("node", drain.getNode().getName());
    json.writeStringField("id", drain.getNode().getId());
    json.writeStringField("ending", drain.getEnding().name());
    json.writeStringField("startedBy", DrainJson.origin(drain.getStartedBy()));
    json.writeStringField("startedAt", Labels.time(drain.getStartedMillis()));
    json.writeStringField("endedAt", Labels.time(drain.getEndedMillis()));
    json.writeNumberField("blocksTotal", drain.getBlocksTotal());
    json.writeNumberField("blocksMoved", drain.getBlocksMoved());
    json.writeNumberField("bytesTotal", drain.getBytesTotal());
    json.writeNumberField("bytesMoved", drain.getBytesMoved());
  }
}
