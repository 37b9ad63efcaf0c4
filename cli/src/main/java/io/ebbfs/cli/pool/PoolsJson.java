package io.ebbfs.cli.pool;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.proto.PoolStatus;
import java.io.IOException;
import java.util.List;

/** {@code pool list --json}. Scripts rely on these names. */
public record PoolsJson(List<PoolStatus> pools) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    Json.writeObjects(json, "pools", pools, PoolsJson::write);
  }

  private static void write(JsonGenerator json, PoolStatus pool) throws IOException {
    json.writeStringField("name", pool.getName());
    json.writeStringField("state", state(pool));
    json.writeNumberField("weight", pool.getWeight());
    json.writeNumberField("share", pool.getShare());
    json.writeNumberField("nodes", pool.getNodes());
    json.writeNumberField("nodesInService", pool.getNodesInService());
    json.writeNumberField("capacityBytes", pool.getCapacity().getCapacityBytes());
    json.writeNumberField("usedBytes", pool.getCapacity().getUsedBytes());
    json.writeNumberField("remainingBytes", pool.getCapacity().getRemainingBytes());
  }

  static String state(PoolStatus pool) {
    return pool.getPending() ? "PENDING" : "ACTIVE";
  }
}
