package io.ebbfs.cli.node;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.OutcomeJson;
import io.ebbfs.proto.Removal;
import java.io.IOException;

/** {@code node remove --json}. Scripts rely on these names. */
public record RemovalJson(Removal removal) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    new OutcomeJson(removal.getOutcome()).writeFields(json);
    json.writeNumberField("lostBlocks", removal.getLostBlocks());
    Json.writeStrings(json, "lostFiles", removal.getLostFilesList());
  }
}
