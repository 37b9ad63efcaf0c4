package io.ebbfs.cli.node;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.proto.Verdict;
import java.io.IOException;

/** {@code node ok-to-stop} and {@code safe-to-remove}, in JSON. Scripts rely on these names. */
public record VerdictJson(Verdict verdict) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    json.writeStringField("answer", verdict.getAnswer().name());
    Json.writeStrings(json, "nodes", verdict.getNodesList());
    Json.writeStrings(json, "reasons", verdict.getReasonsList());
    json.writeNumberField("blocks", verdict.getBlocks());
    Json.writeStrings(json, "files", verdict.getFilesList());
  }
}
