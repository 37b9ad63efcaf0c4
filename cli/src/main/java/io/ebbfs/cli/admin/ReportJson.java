package io.ebbfs.cli.admin;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Strings;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import java.io.IOException;
import java.util.List;

/** {@code dfsadmin -report --json}. Scripts rely on these names. */
public record ReportJson(ClusterReport report, List<DatanodeReport> nodes)
    implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    json.writeStringField("clusterId", report.getClusterId());
    json.writeBooleanField("safeMode", report.getSafeMode().getOn());
    json.writeStringField("safeModeReason", Strings.emptyToNull(report.getSafeMode().getReason()));
    json.writeBooleanField("settled", report.getSettled());
    writeSpace(json, report.getCapacity());
    json.writeNumberField("blocks", report.getBlocks());
    json.writeNumberField("neededReplications", report.getNeededReplications());
    json.writeNumberField("pendingReplications", report.getPendingReplications());
    json.writeNumberField("pendingDeletions", report.getPendingDeletions());
    json.writeNumberField("missingBlocks", report.getMissingBlocks());
    json.writeNumberField("blocksWithCorruptReplicas", report.getBlocksWithCorruptReplicas());
    json.writeNumberField("misReplicatedBlocks", report.getMisplacedBlocks());
    Json.writeObjects(json, "datanodes", nodes, ReportJson::writeNode);
    Json.writeStrings(json, "warnings", report.getWarningsList());
  }

  private static void writeNode(JsonGenerator json, DatanodeReport node) throws IOException {
    json.writeStringField("id", node.getAddress().getId());
    json.writeStringField("name", node.getAddress().getName());
    json.writeStringField("address", Labels.address(node.getAddress()));
    json.writeStringField("hostname", node.getHostname());
    json.writeStringField("rack", node.getAddress().getRack());
    json.writeStringField("pool", node.getAddress().getPool());
    json.writeStringField("liveness", node.getLiveness().name());
    json.writeStringField("adminState", node.getAdminState().name());
    json.writeBooleanField("reported", node.getReported());
    json.writeNumberField("blocks", node.getBlocks());
    writeSpace(json, node.getCapacity());
    json.writeNumberField("failedDisks", node.getFailedDisks());
    json.writeNumberField("transfers", node.getTransfers());
    json.writeStringField("lastContact", Labels.timeIfSet(node.getLastContactMillis()));
    json.writeStringField("maintenanceEndsAt", Labels.timeIfSet(node.getMaintenanceEndsMillis()));
  }

  private static void writeSpace(JsonGenerator json, Capacity space) throws IOException {
    json.writeNumberField("capacityBytes", space.getCapacityBytes());
    json.writeNumberField("usedBytes", space.getUsedBytes());
    json.writeNumberField("remainingBytes", space.getRemainingBytes());
  }
}
