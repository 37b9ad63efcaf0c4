package io.ebbfs.cli.pool;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.GetPolicyResponse;
import java.io.IOException;

/** {@code policy get --json}. Scripts rely on these names. */
public record PolicyJson(EbbPath subject, GetPolicyResponse found) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    json.writeStringField("path", subject.toString());
    if (found.hasGoverning()) {
      Json.writeObject(
          json, "policy", fields -> Policies.writeFields(fields, found.getGoverning()));
    } else {
      json.writeNullField("policy");
    }
  }
}
