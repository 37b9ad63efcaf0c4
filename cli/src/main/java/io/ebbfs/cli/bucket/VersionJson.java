package io.ebbfs.cli.bucket;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.collect.Maps;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.VersionStatus;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** A version in JSON. Scripts rely on these names. */
final class VersionJson {
  private VersionJson() {}

  static void write(JsonGenerator json, VersionStatus status) throws IOException {
    Version version = status.getVersion();
    VersionMetadata metadata = version.getMetadata();
    json.writeStringField("path", status.getPath());
    json.writeStringField("versionId", version.getId());
    json.writeBooleanField("deleteMarker", version.getKind() == Version.Kind.DELETE_MARKER);
    json.writeNumberField("length", version.getLength());
    json.writeStringField(
        "modified", Instant.ofEpochMilli(metadata.getModifiedMillis()).toString());
    json.writeStringField(
        "checksum",
        version.hasChecksum() ? HexFormat.of().toHexDigits(version.getChecksum()) : null);
    json.writeStringField("owner", metadata.getOwner());
    json.writeStringField("group", metadata.getGroup());
    json.writeStringField("mode", "%03o".formatted(metadata.getMode()));
    writeMap(json, "tags", new TreeMap<>(metadata.getTagsMap()));
    json.writeStringField(
        "retainUntil",
        metadata.getRetainUntilMillis() == 0
            ? null
            : Instant.ofEpochMilli(metadata.getRetainUntilMillis()).toString());
    json.writeBooleanField("legalHold", metadata.getLegalHold());
    json.writeBooleanField("pendingPurge", status.getPendingPurge());

    if (status.getState() != VersionStatus.State.NOT_MIRRORED) {
      json.writeStringField("status", status.getState().name());
    }
    writeMap(json, "targets", byTarget(status, target -> target.getState().name()));
    writeMap(json, "failures", byTarget(status, VersionStatus.AtTarget::getFailure));
    Json.writeObject(json, "resyncs", resyncs -> writeResyncs(resyncs, status));
  }

  private static void writeResyncs(JsonGenerator json, VersionStatus status) throws IOException {
    for (VersionStatus.AtTarget target : status.getTargetsList()) {
      if (!target.getResetId().isEmpty()) {
        json.writeObjectFieldStart(target.getName());
        json.writeStringField("resetId", target.getResetId());
        json.writeStringField("time", Labels.time(target.getResyncedMillis()));
        json.writeEndObject();
      }
    }
  }

  /** Leaves out the targets for which the text is empty. */
  private static Map<String, String> byTarget(
      VersionStatus status, Function<VersionStatus.AtTarget, String> text) {
    Map<String, String> texts = new LinkedHashMap<>();
    status.getTargetsList().forEach(target -> texts.put(target.getName(), text.apply(target)));
    return Maps.filterValues(texts, each -> !each.isEmpty());
  }

  private static void writeMap(JsonGenerator json, String field, Map<String, String> values)
      throws IOException {
    json.writeObjectFieldStart(field);
    for (Map.Entry<String, String> entry : values.entrySet()) {
      json.writeStringField(entry.getKey(), entry.getValue());
    }
    json.writeEndObject();
  }
}
