package io.ebbfs.cli.dfs;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.proto.FileStatus;
import java.io.IOException;
import java.time.Instant;
import java.util.Locale;

/** A file's or directory's attributes, as {@code -ls} and {@code -stat} give them in JSON. */
public record StatusJson(FileStatus status) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    json.writeStringField("type", status.getDirectory() ? "directory" : "file");
    json.writeNumberField("length", status.getLength());
    json.writeNumberField("replication", status.getReplication());
    json.writeNumberField("blockSize", status.getBlockSize());
    json.writeStringField("modified", Instant.ofEpochMilli(status.getModifiedMillis()).toString());
    json.writeStringField("owner", status.getOwner());
    json.writeStringField("group", status.getGroup());
    json.writeStringField("mode", String.format(Locale.ROOT, "%03o", status.getMode()));
    json.writeBooleanField("open", status.getOpen());
  }
}
