package io.ebbfs.cli.admin;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.admin.FsckCommand.Detail;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Replicas;
import io.ebbfs.common.BlockId;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * {@code fsck --json}. Scripts rely on these names. The list is written while the scan runs, so it
 * comes before the counts.
 */
record FsckJson(
    FsckCommand.Scan scan, FsckTally tally, Detail detail, boolean listOpen, boolean onlyUnreadable)
    implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    boolean listsBlocks = onlyUnreadable || detail.includes(Detail.BLOCKS);
    boolean listsFiles = !listsBlocks && detail.includes(Detail.FILES);
    List<String> openFiles = new ArrayList<>();
    if (listsBlocks || listsFiles) {
      json.writeArrayFieldStart(listsBlocks ? "blockList" : "fileList");
    }
    scan.run(
        entry -> {
          boolean isNew = tally.add(entry);
          if (isNew && listOpen && entry.getStatus().getOpen()) {
            openFiles.add(entry.getStatus().getPath());
          }
          try {
            if (listsBlocks) {
              writeBlocks(json, entry);
            } else if (listsFiles && isNew && !entry.getStatus().getDirectory()) {
              writeFile(json, entry);
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    if (listsBlocks || listsFiles) {
      json.writeEndArray();
    }
    if (listOpen) {
      Json.writeStrings(json, "openFileList", openFiles);
    }
    writeCounts(json);
  }

  private static void writeFile(JsonGenerator json, CheckedFile entry) throws IOException {
    json.writeStartObject();
    json.writeStringField("path", entry.getStatus().getPath());
    json.writeNumberField("length", entry.getStatus().getLength());
    json.writeNumberField("replication", entry.getStatus().getReplication());
    json.writeEndObject();
  }

  private void writeBlocks(JsonGenerator json, CheckedFile entry) throws IOException {
    for (CheckedBlock block : entry.getBlocksList()) {
      if (onlyUnreadable && !block.getMissing()) {
        continue;
      }
      json.writeStartObject();
      json.writeStringField("path", entry.getStatus().getPath());
      json.writeStringField("id", new BlockId(block.getId()).toString());
      json.writeNumberField("length", block.getLength());
      json.writeBooleanField("open", block.getOpen());
      json.writeBooleanField("missing", block.getMissing());
      Json.writeObjects(json, "replicas", block.getReplicasList(), Replicas::writeFields);
      json.writeEndObject();
    }
  }

  private void writeCounts(JsonGenerator json) throws IOException {
    json.writeStringField("status", tally.status());
    json.writeNumberField("directories", tally.directories);
    json.writeNumberField("files", tally.files);
    json.writeNumberField("openFiles", tally.openFiles);
    json.writeNumberField("bytes", tally.bytes);
    json.writeNumberField("blocks", tally.blocks);
    json.writeNumberField("missingBlocks", tally.missing);
    json.writeNumberField("corruptBlocks", tally.corrupt);
    json.writeNumberField("underReplicatedBlocks", tally.underReplicated);
    json.writeNumberField("overReplicatedBlocks", tally.overReplicated);
    json.writeNumberField("misReplicatedBlocks", tally.misReplicated);
  }
}
