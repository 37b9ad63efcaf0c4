package io.ebbfs.cli.drain;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.DrainsResponse;
import java.io.IOException;

/** {@code drain status --json}. Scripts rely on these names. */
public record DrainJson(DrainsResponse status) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    Json.writeObjects(json, "drains", status.getDrainsList(), DrainJson::writeDrain);
    Json.writeStrings(json, "notDraining", status.getNotDrainingList());
    writeLimit(json, "clusterLimit", status.getClusterLimit());
    Json.writeStrings(json, "warnings", status.getWarningsList());
  }

  private static void writeDrain(JsonGenerator json, DrainStatus drain) throws IOException {
    json.writeStringField("node", drain.getNode());
    json.writeStringField("id", drain.getNodeId());
    json.writeBooleanField("replaced", drain.getReplaced());
    json.writeStringField("state", drain.getState().name());
    json.writeBooleanField("paused", drain.getPaused());
    json.writeStringField("startedBy", origin(drain.getStartedBy()));
    json.writeStringField("startedAt", Labels.time(drain.getStartedMillis()));
    json.writeStringField("finishedAt", Labels.timeIfSet(drain.getFinishedMillis()));
    json.writeStringField("maintenanceEndsAt", Labels.timeIfSet(drain.getMaintenanceEndsMillis()));
    json.writeNumberField("blocksTotal", drain.getBlocksTotal());
    json.writeNumberField("blocksLeft", drain.getBlocksLeft());
    json.writeNumberField("bytesTotal", drain.getBytesTotal());
    json.writeNumberField("bytesLeft", drain.getBytesLeft());
    json.writeNumberField("bytesMoved", drain.getBytesMoved());
    json.writeNumberField("bytesPerSecond", drain.getBytesPerSecond());
    json.writeObjectField("etaSeconds", drain.hasEtaSeconds() ? drain.getEtaSeconds() : null);
    writeLimit(json, "limit", drain.getLimit());
    json.writeBooleanField("verify", drain.getVerify());
    json.writeNumberField("blocksToVerify", drain.getBlocksToVerify());
    json.writeNumberField("failedCopies", drain.getFailedCopies());
    json.writeObjectFieldStart("refusals");
    json.writeNumberField("targetLeaving", drain.getRefusals().getTargetLeaving());
    json.writeNumberField("targetFull", drain.getRefusals().getTargetFull());
    json.writeEndObject();
    json.writeNumberField("decommissionOnlyReplicas", drain.getDecommissionOnlyReplicas());
    json.writeNumberField("underReplicatedInOpenFiles", drain.getUnderReplicatedInOpenFiles());
    Json.writeObjects(json, "blocked", drain.getBlockedList(), DrainJson::writeBlocked);
  }

  private static void writeLimit(JsonGenerator json, String field, long limit) throws IOException {
    json.writeObjectField(field, limit == 0 ? null : limit);
  }

  static void writeBlocked(JsonGenerator json, Blocked blocked) throws IOException {
    json.writeStringField("reason", blocked.getReason().name());
    json.writeNumberField("blocks", blocked.getBlocks());
    Json.writeStrings(json, "files", blocked.getFilesList());
    json.writeStringField("remedy", blocked.getRemedy());
  }

  static String origin(DrainStatus.Origin origin) {
    return origin == DrainStatus.Origin.HOSTS_FILE ? "hosts-file" : "command";
  }
}
