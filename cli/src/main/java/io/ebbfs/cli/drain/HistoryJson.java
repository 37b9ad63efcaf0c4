package io.ebbfs.cli.drain;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.proto.PastDrain;
import java.io.IOException;
import java.util.List;

/** {@code drain status --history --json}. Scripts rely on these names. */
public record HistoryJson(List<PastDrain> drains) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    Json.writeObjects(json, "history", drains, HistoryJson::write);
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
