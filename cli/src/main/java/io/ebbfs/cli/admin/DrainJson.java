package io.ebbfs.cli.admin;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.DrainsResponse;
import java.io.IOException;

/** {@code drain status --json}. Scripts rely on these names. */
record DrainJson(DrainsResponse status) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    json.writeArrayFieldStart("drains");
    for (DrainStatus drain : status.getDrainsList()) {
      write(json, drain);
    }
    json.writeEndArray();
    Json.writeStrings(json, "notDraining", status.getNotDrainingList());
    Json.writeStrings(json, "warnings", status.getWarningsList());
  }

  private static void write(JsonGenerator json, DrainStatus drain) throws IOException {
    json.writeStartObject();
    json.writeStringField("node", drain.getNode());
    json.writeStringField("id", drain.getNodeId());
    json.writeStringField("state", drain.getState().name());
    json.writeBooleanField("paused", false);
    json.writeStringField(
        "startedBy",
        drain.getStartedBy() == DrainStatus.Origin.HOSTS_FILE ? "hosts-file" : "command");
    json.writeStringField("startedAt", Labels.time(drain.getStartedMillis()));
    json.writeStringField(
        "finishedAt", DrainText.isFinished(drain) ? Labels.time(drain.getFinishedMillis()) : null);
    json.writeNumberField("blocksTotal", drain.getBlocksTotal());
    json.writeNumberField("blocksLeft", drain.getBlocksLeft());
    json.writeNumberField("bytesTotal", drain.getBytesTotal());
    json.writeNumberField("bytesLeft", drain.getBytesLeft());
    json.writeNumberField("bytesPerSecond", drain.getBytesPerSecond());
    json.writeObjectField("etaSeconds", drain.hasEtaSeconds() ? drain.getEtaSeconds() : null);
    json.writeNumberField("failedCopies", drain.getFailedCopies());
    json.writeNumberField("decommissionOnlyReplicas", drain.getDecommissionOnlyReplicas());
    json.writeNumberField("underReplicatedInOpenFiles", drain.getUnderReplicatedInOpenFiles());
    json.writeArrayFieldStart("blocked");
    for (Blocked blocked : drain.getBlockedList()) {
      json.writeStartObject();
      json.writeStringField("reason", blocked.getReason().name());
      json.writeNumberField("blocks", blocked.getBlocks());
      Json.writeStrings(json, "files", blocked.getFilesList());
      json.writeStringField("remedy", blocked.getRemedy());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
  }
}
