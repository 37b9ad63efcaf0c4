package io.ebbfs.cli.mirror;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Strings;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.proto.MirrorList;
import io.ebbfs.proto.MirrorPass;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.MirrorStatus;
import java.io.IOException;

/** Mirrors in JSON. Scripts rely on these names. */
public record MirrorsJson(MirrorList list) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    json.writeNumberField("workerProcesses", list.getWorkers());
    Json.writeObjects(json, "mirrors", list.getMirrorsList(), MirrorsJson::write);
  }

  private static void write(JsonGenerator json, MirrorStatus mirror) throws IOException {
    json.writeStringField("bucket", mirror.getBucket());
    json.writeStringField("target", mirror.getRule().getName());
    json.writeStringField("address", mirror.getAddress());
    write(json, mirror.getRule());
    json.writeStringField("state", MirrorState.of(mirror).name());
    json.writeNumberField("pending", mirror.getPending());
    json.writeNumberField("pendingBytes", mirror.getPendingBytes());
    json.writeNumberField("inFlight", mirror.getInFlight());
    json.writeNumberField("lagSeconds", mirror.getLagMillis() / 1e3);
    json.writeNumberField("bytesPerSecond", mirror.getBytesPerSecond());
    json.writeNumberField("shipped", mirror.getShipped());
    json.writeNumberField("shippedBytes", mirror.getShippedBytes());
    json.writeNumberField("failed", mirror.getFailed());
    json.writeStringField("outage", Strings.emptyToNull(mirror.getOutage()));
    Json.writeObjects(
        json,
        "failures",
        mirror.getFailuresList(),
        (out, failure) -> {
          out.writeStringField("path", failure.getPath());
          out.writeStringField("versionId", failure.getVersionId());
          out.writeStringField("cause", failure.getCause());
        });
    writeIf(json, "existing", mirror.hasExisting(), mirror.getExisting());
    writeIf(json, "resync", mirror.hasResync(), mirror.getResync());
  }

  private static void write(JsonGenerator json, MirrorRule rule) throws IOException {
    json.writeStringField("targetBucket", rule.getTarget().getBucket());
    json.writeStringField(
        "prefix", rule.getPrefix().isEmpty() ? null : rule.getPrefix().substring(1));
    json.writeBooleanField("sync", rule.getSync());
    json.writeBooleanField("purges", rule.getPurges());
    json.writeBooleanField("deleteMarkers", rule.getDeleteMarkers());
    json.writeBooleanField("replicaMetadata", rule.getReplicaMetadata());
    json.writeBooleanField("paused", rule.getPaused());
    json.writeObjectField(
        "limit", rule.getPace().getLimit() == 0 ? null : rule.getPace().getLimit());
    json.writeNumberField("workers", rule.getPace().getWorkers());
    json.writeNumberField("largeWorkers", rule.getPace().getLargeWorkers());
  }

  private static void writeIf(JsonGenerator json, String field, boolean present, MirrorPass pass)
      throws IOException {
    if (present) {
      Json.writeObject(json, field, out -> write(out, pass));
    } else {
      json.writeNullField(field);
    }
  }

  static void write(JsonGenerator json, MirrorPass pass) throws IOException {
    json.writeStringField("resetId", Strings.emptyToNull(pass.getResetId()));
    json.writeStringField("state", pass.getState().name());
    json.writeStringField("startedAt", Labels.time(pass.getStartedMillis()));
    json.writeStringField("endedAt", Labels.timeIfSet(pass.getEndedMillis()));
    json.writeStringField("modifiedUpTo", Labels.timeIfSet(pass.getUntilMillis()));
    json.writeNumberField("total", pass.getTotal());
    json.writeNumberField("examined", pass.getExamined());
    json.writeNumberField("shipped", pass.getShipped());
    json.writeNumberField("shippedBytes", pass.getShippedBytes());
    json.writeNumberField("skipped", pass.getSkipped());
  }
}
