package io.ebbfs.cli.drain;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Strings;
import io.ebbfs.cli.pool.Policies;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.proto.AffectedPolicy;
import io.ebbfs.proto.Forecast;
import io.ebbfs.proto.NodeFill;
import java.io.IOException;

/** {@code drain plan --json}. Scripts rely on these names. */
public record ForecastJson(Forecast forecast) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    Json.writeStrings(json, "nodes", forecast.getNodesList());
    Json.writeStrings(json, "nodeIds", forecast.getNodeIdsList());
    json.writeBooleanField("canFinish", forecast.getCanFinish());
    json.writeStringField("refusal", Strings.emptyToNull(forecast.getRefusal()));
    json.writeNumberField("blocksToMove", forecast.getBlocksToMove());
    json.writeNumberField("bytesToMove", forecast.getBytesToMove());
    json.writeObjectField(
        "estimatedSeconds", forecast.hasEstimatedSeconds() ? forecast.getEstimatedSeconds() : null);
    json.writeStringField("estimateBasis", forecast.getEstimateBasis());
    Json.writeStrings(json, "racksLost", forecast.getRacksLostList());
    Json.writeObjects(json, "remaining", forecast.getRemainingList(), ForecastJson::writeFill);
    Json.writeObjects(json, "policies", forecast.getPoliciesList(), ForecastJson::writePolicy);
    Json.writeObjects(json, "blocked", forecast.getBlockedList(), DrainJson::writeBlocked);
    Json.writeStrings(json, "warnings", forecast.getWarningsList());
  }

  private static void writeFill(JsonGenerator json, NodeFill fill) throws IOException {
    json.writeStringField("node", fill.getNode().getName());
    json.writeStringField("rack", fill.getNode().getRack());
    json.writeStringField("pool", fill.getNode().getPool());
    json.writeNumberField("spaceBytes", fill.getSpaceBytes());
    json.writeNumberField("usedBytes", fill.getUsedBytes());
    json.writeNumberField("usedBytesAfter", fill.getUsedBytesAfter());
  }

  private static void writePolicy(JsonGenerator json, AffectedPolicy affected) throws IOException {
    Policies.writeFields(json, affected.getPolicy());
    json.writeBooleanField("refusesWrites", affected.getRefusesWrites());
    json.writeStringField("relaxCommand", Strings.emptyToNull(affected.getRelaxCommand()));
  }
}
