package io.ebbfs.cli.shell;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.proto.Outcome;
import java.io.IOException;

/** What an admin call changed, in JSON. Scripts rely on these names. */
public record OutcomeJson(Outcome outcome) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    Json.writeStrings(json, "changes", outcome.getChangesList());
    Json.writeStrings(json, "warnings", outcome.getWarningsList());
  }
}
